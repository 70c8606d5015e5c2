#pragma once

#include <filesystem>

#include "base/timeline.hpp"
#include "case/case.hpp"
#include "comm/communicator.hpp"

namespace vlasotile {

/// Collective. Writes every rank's events as Chrome trace events, on the root's clock. The clocks
/// are compared now, so call it soon after the traced steps, before they drift. Throws RunError on
/// every rank.
void write_trace(const std::filesystem::path& path, const Timeline& timeline, const Case& setup,
                 StepRange steps, const Communicator& ranks);

}  // namespace vlasotile
