#pragma once

#include "bench/projection/simulation.hpp"
#include "bench/projection/workload.hpp"

namespace vlasotile::projection {

/// One rank's actor: runs the case's schedule for a warm-up step and `steps` timed steps.
[[nodiscard]] StepTime run_rank(const Case& setup, const Machine& machine, const RankWork& work,
                                const ReductionWork& reduction, int rank, int steps);

}  // namespace vlasotile::projection
