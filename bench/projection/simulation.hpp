#pragma once

#include "bench/projection/machine.hpp"
#include "case/case.hpp"

namespace vlasotile::projection {

/// Simulated seconds of one step on the primary thread, as the mean over ranks.
struct StepTime {
  /// Advection, with the copies, barriers and halo messages that it does not hide.
  double tiles = 0;
  /// The merge of the threads' sums, and all messages from there to the field, with the wait for
  /// slower ranks.
  double reduction = 0;
  /// The charge, the field and the kicks.
  double field = 0;

  [[nodiscard]] double total() const { return tiles + reduction + field; }
};

/// The mean of `steps` steps, after one warm-up step. Throws InputError or RunError.
[[nodiscard]] StepTime simulate(const Case& setup, const Machine& machine, int steps = 1);

/// The `tile_seconds` with which a step takes `step_seconds`. Throws InputError if there is none.
[[nodiscard]] double calibrate(const Case& setup, Machine machine, double step_seconds);

}  // namespace vlasotile::projection
