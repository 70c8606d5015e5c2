#pragma once

#include <vector>

#include "base/types.hpp"
#include "grid/plan.hpp"

namespace vlasotile {

/// A rank's tiles, sorted as the schedules need them in one stage. All lists but the last are
/// ascending.
struct TileGroups {
  TileGroups(const Plan& plan, const Plan& next_plan);

  std::vector<TileId> all;
  /// Outer tiles supply another rank in the next stage; inner tiles do not.
  std::vector<TileId> outer;
  std::vector<TileId> inner;
  /// Exposed tiles are outer or read a message in this stage; sheltered tiles do neither.
  std::vector<TileId> exposed;
  std::vector<TileId> sheltered;
  /// All tiles, by ascending `arrival_cost`.
  std::vector<TileId> by_arrival;
};

/// The highest `send_order` of the messages that a tile waits for, or -1 if it waits for
/// none (Richard, Latu and Bigot, section 5.1.5).
[[nodiscard]] int arrival_cost(const Plan& plan, TileId tile);

}  // namespace vlasotile
