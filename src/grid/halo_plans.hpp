#pragma once

#include <cstdint>
#include <vector>

#include "base/types.hpp"
#include "grid/layout.hpp"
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
  /// All tiles, in the order in which their last messages are sent; tiles that need none come
  /// first.
  std::vector<TileId> by_arrival;
};

/// The halo sends of one rank in a step.
struct Traffic {
  std::int64_t messages = 0;
  std::int64_t bytes = 0;
};

/// One rank's plan for each stage of a step, and the buffer sizes that serve all those plans. It
/// needs no MPI, and allocates no buffer.
struct HaloPlans {
  HaloPlans(const Layout& layout, std::vector<Reach> stage_reaches, const ParallelModes& modes,
            int rank);

  std::vector<Reach> reaches;
  std::vector<Plan> plans;
  std::vector<TileGroups> groups;
  std::int64_t send_values = 0;
  std::int64_t receive_values = 0;
  /// Per tile; empty where local pieces are read in place.
  std::vector<std::int64_t> ghost_values;
  WindowExtent largest_window;
  Traffic traffic;
};

/// Roughly the memory that the plans and piece lists for `reaches` take, found without building
/// them.
[[nodiscard]] double bookkeeping_bytes(const Layout& layout, const std::vector<Reach>& reaches,
                                       int rank);

}  // namespace vlasotile
