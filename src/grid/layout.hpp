#pragma once

#include <array>

#include "grid/owners.hpp"
#include "grid/tiling.hpp"

namespace vlasotile {

/// How a case is cut into tiles and dealt to ranks. It does not change during a run.
struct Layout {
  Tiling tiling;
  OwnerMap owners;
  /// Points in x and in v, with "auto" resolved.
  std::array<int, 2> tile;
};

}  // namespace vlasotile
