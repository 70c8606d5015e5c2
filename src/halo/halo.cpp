#include "halo/halo.hpp"

#include <numeric>
#include <optional>
#include <utility>

#include "kernels/scratch.hpp"

namespace vlasotile {

Halo::Halo(HaloPlans plans, AdvectionKernel kernel, const TileStore& tiles,
           const Resources& resources)
    : plans_(std::move(plans)),
      sends_{Buffer(plans_.send_values), Buffer(plans_.send_values)},
      receives_{Buffer(plans_.receive_values), Buffer(plans_.receive_values)},
      ghosts_(std::reduce(plans_.ghost_values.begin(), plans_.ghost_values.end())),
      zeros_(plans_.largest_window.columns),
      scratch_(resources.threads) {
  for (Buffer& scratch : scratch_) {
    scratch = Buffer(scratch_bytes(kernel, plans_.largest_window) / sizeof(double) + 1);
  }
  std::vector<double*> tile_ghosts;
  double* next = ghosts_.data();
  for (const std::int64_t values : plans_.ghost_values) {
    tile_ghosts.push_back(next);
    next += values;
  }

  const int count = static_cast<int>(plans_.plans.size());
  for (int stage = 0; stage < std::lcm(count, 2); ++stage) {
    const int buffer = source_buffer_of(stage);
    const HaloMemory memory{buffer, sends_[buffer].data(), receives_[buffer].data(), tile_ghosts,
                            zeros_.data()};
    stages_.emplace_back(plans_.plans[stage % count], plans_.reaches[stage % count], tiles, memory,
                         resources.ranks);
  }
}

double Halo::bytes_for(const HaloPlans& plans, AdvectionKernel kernel, int threads) {
  const std::int64_t values = 2 * (plans.send_values + plans.receive_values) +
                              std::reduce(plans.ghost_values.begin(), plans.ghost_values.end());
  return static_cast<double>(values) * sizeof(double) +
         static_cast<double>(scratch_bytes(kernel, plans.largest_window)) * threads;
}

std::unique_ptr<Halo> make_halo(std::vector<Reach> reaches, const ParallelModes& modes,
                                AdvectionKernel kernel, const TileStore& tiles,
                                const Resources& resources) {
  const Communicator& ranks = resources.ranks;
  require_memory(bookkeeping_bytes(tiles.layout(), reaches, ranks.rank()), "the plans of the tiles",
                 "use a larger parallel.tile or a smaller time.dt", ranks, resources.node);
  std::optional<HaloPlans> plans;
  ranks.run_and_share_errors(
      [&] { plans.emplace(tiles.layout(), std::move(reaches), modes, ranks.rank()); });
  require_memory(Halo::bytes_for(plans.value(), kernel, resources.threads), "the ghost buffers",
                 "use a smaller time.dt, parallel.ghosts = \"alias\" or more nodes", ranks,
                 resources.node);
  std::unique_ptr<Halo> halo;
  ranks.run_and_share_errors(
      [&] { halo = std::make_unique<Halo>(std::move(*plans), kernel, tiles, resources); });
  return halo;
}

}  // namespace vlasotile
