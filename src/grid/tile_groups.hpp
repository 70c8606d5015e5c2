#pragma once

#include <vector>

#include "base/types.hpp"
#include "grid/plan.hpp"

namespace vlasotile {

/// A rank's tiles, sorted as the schedules need them in one stage. Each list but the last ascends.
struct TileGroups {
  TileGroups(const Plan& plan, const Plan& next_plan);

  std::vector<TileId> all;
  /// Those that supply another rank in the next stage, and the rest.
  std::vector<TileId> outer;
  std::vector<TileId> inner;
  /// Those that are outer or read a message in this stage, and the rest.
  std::vector<TileId> exposed;
  std::vector<TileId> sheltered;
  /// All, by ascending `arrival_cost`.
  std::vector<TileId> by_arrival;
};

/// -1 for a window with no remote piece, else the latest place of its pieces in their senders'
/// orders (Richard, Latu and Bigot, section 5.1.5).
[[nodiscard]] int arrival_cost(const Plan& plan, TileId tile);

}  // namespace vlasotile
