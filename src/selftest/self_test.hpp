#pragma once

#include <functional>
#include <string>

#include "comm/communicator.hpp"

namespace vlasotile {

/// Collective. Checks this build on these ranks and OpenMP's current threads, and writes no file.
/// `say` gets the threads' CPU binding and a line for each check. Throws RunError on every rank if
/// a check fails, and ends the process with status 1 if a check hangs.
void run_self_test(const Communicator& ranks, const std::function<void(const std::string&)>& say);

}  // namespace vlasotile
