#pragma once

#include <cstdint>
#include <vector>

#include "grid/layout.hpp"
#include "grid/plan.hpp"

namespace vlasotile {

/// One rank's plan for each stage of a step, and the buffer sizes that serve all those plans. It
/// needs no MPI, and allocates no buffer.
struct HaloPlans {
  HaloPlans(const Layout& layout, std::vector<Reach> stage_reaches, const ParallelModes& modes,
            int rank);

  [[nodiscard]] std::int64_t messages_per_step() const;
  [[nodiscard]] std::int64_t bytes_sent_per_step() const;

  std::vector<Reach> reaches;
  std::vector<Plan> plans;
  std::int64_t send_values = 0;
  std::int64_t receive_values = 0;
  /// Per tile; empty where local pieces are read in place.
  std::vector<std::int64_t> ghost_values;
  WindowExtent largest_window;
};

/// Roughly the memory that the plans and piece lists for `reaches` take, found without building
/// them.
[[nodiscard]] double bookkeeping_bytes(const Layout& layout, const std::vector<Reach>& reaches,
                                       int rank);

}  // namespace vlasotile
