#pragma once

#include "case/case.hpp"
#include "grid/layout.hpp"

namespace vlasotile {

/// Chooses the tile size, unless the case gives it, and the owners. Throws InputError if the case
/// cannot be tiled.
[[nodiscard]] Layout choose_layout(const Case& setup, int ranks, int threads);

}  // namespace vlasotile
