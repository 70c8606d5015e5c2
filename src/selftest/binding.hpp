#pragma once

#include <string>

#include "comm/communicator.hpp"

namespace vlasotile::self_test {

/// Collective. On the root, a line for each of the first ranks: its host, and the processors that
/// each of its threads may run on.
[[nodiscard]] std::string describe_binding(const Communicator& ranks);

}  // namespace vlasotile::self_test
