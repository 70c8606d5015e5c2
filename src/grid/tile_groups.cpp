#include "grid/tile_groups.hpp"

#include <algorithm>
#include <utility>

namespace vlasotile {

TileGroups::TileGroups(const Plan& plan, const Plan& next_plan) {
  for (TileId tile = 0; tile < std::ssize(plan.windows); ++tile) {
    const bool supplies = !next_plan.supplies[tile].empty();
    const bool receives = !plan.windows[tile].receives.empty();
    all.push_back(tile);
    (supplies ? outer : inner).push_back(tile);
    (supplies || receives ? exposed : sheltered).push_back(tile);
  }
  by_arrival = all;
  std::ranges::sort(by_arrival, {},
                    [&](TileId tile) { return std::pair(arrival_cost(plan, tile), tile); });
}

int arrival_cost(const Plan& plan, TileId tile) {
  int cost = -1;
  for (const int message : plan.windows[tile].receives) {
    cost = std::max(cost, plan.receives[message].send_order);
  }
  return cost;
}

}  // namespace vlasotile
