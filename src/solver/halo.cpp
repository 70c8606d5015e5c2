#include "solver/halo.hpp"

#include <numeric>
#include <utility>

namespace vlasotile {

Halo::Halo(HaloPlans plans, const Layout& layout, const TileStore& tiles, const Communicator& ranks)
    : plans_(std::move(plans)),
      sends_{Buffer(plans_.send_values), Buffer(plans_.send_values)},
      receives_{Buffer(plans_.receive_values), Buffer(plans_.receive_values)},
      ghosts_(std::reduce(plans_.ghost_values.begin(), plans_.ghost_values.end())),
      zeros_(layout.tiling.x.tile_points) {
  std::vector<double*> tile_ghosts;
  double* next = ghosts_.data();
  for (const std::int64_t values : plans_.ghost_values) {
    tile_ghosts.push_back(next);
    next += values;
  }

  const int kinds = static_cast<int>(plans_.plans.size());
  for (int kind = 0; kind < kinds; ++kind) {
    groups_.emplace_back(plans_.plans[kind], plans_.plans[(kind + 1) % kinds]);
    sends_seen_.emplace_back(plans_.plans[(kind + 1) % kinds].sends.size());
  }
  for (int stage = 0; stage < std::lcm(kinds, 2); ++stage) {
    const int buffer = stage % 2;
    const HaloMemory memory{buffer, sends_[buffer].data(), receives_[buffer].data(), tile_ghosts,
                            zeros_.data()};
    routes_.emplace_back(plans_.plans[stage % kinds], plans_.reaches[stage % kinds], layout.owners,
                         tiles, memory, ranks);
  }
}

}  // namespace vlasotile
