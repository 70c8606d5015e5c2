#pragma once

#include <any>
#include <array>
#include <deque>
#include <memory>
#include <vector>

#include "comm/resources.hpp"
#include "grid/halo_plans.hpp"
#include "halo/stage_halo.hpp"

namespace vlasotile {

/// A rank's plans bound to memory: the ghost and message buffers, and the kernels' scratch.
///
/// Message buffers alternate as the tiles' buffers do, so a stage may be packed, sent and received
/// while the stage before is still being advected.
class Halo {
 public:
  Halo(HaloPlans plans, AdvectionKernel kernel, const TileStore& tiles, const Resources& resources);

  /// What the constructor would allocate.
  [[nodiscard]] static double bytes_for(const HaloPlans& plans, AdvectionKernel kernel,
                                        int threads);

  [[nodiscard]] const HaloPlans& plans() const { return plans_; }
  [[nodiscard]] StageHalo& of(StageIndex stage) { return stages_[stage % std::ssize(stages_)]; }
  [[nodiscard]] const TileGroups& groups(StageIndex stage) const {
    return plans_.groups[stage % std::ssize(plans_.groups)];
  }
  [[nodiscard]] std::byte* scratch(int thread) const {
    return reinterpret_cast<std::byte*>(scratch_[thread].data());
  }
  /// A place for what a variant derives from the plans, which is dropped with them.
  [[nodiscard]] std::any& kept_with_plans() { return kept_with_plans_; }

 private:
  HaloPlans plans_;
  std::array<Buffer, 2> sends_;
  std::array<Buffer, 2> receives_;
  Buffer ghosts_;
  std::vector<double> zeros_;
  std::vector<Buffer> scratch_;
  std::deque<StageHalo> stages_;
  std::any kept_with_plans_;
};

/// Collective. The halo for stages with these reaches in turn. Throws on every rank if it does not
/// fit the memory or MPI's limits.
[[nodiscard]] std::unique_ptr<Halo> make_halo(std::vector<Reach> reaches,
                                              const ParallelModes& modes, AdvectionKernel kernel,
                                              const TileStore& tiles, const Resources& resources);

}  // namespace vlasotile
