#pragma once

#include <cstdint>
#include <functional>

#include "diagnostics/row.hpp"
#include "stepper/states.hpp"

namespace vlasotile {

/// Is called for each step in order, the first included, on the root rank alone and on one thread
/// at a time. `row` is null unless `OutputSettings::has_row`. If it throws, the run ends with that
/// error.
using StepListener = std::function<void(Step step, const Diagnostics* row)>;

/// Is called about once a step on every rank, by one thread at a time. It must not throw.
using PauseRequest = std::function<bool()>;

/// What a run needs of a solver. Every call but `step` is collective.
class Stepper {
 public:
  virtual ~Stepper() = default;

  [[nodiscard]] virtual Step step() const = 0;
  /// Reports the present step if it has not been reported, then steps on to `last`. Throws RunError
  /// on every rank if the solution stops being finite or the listener throws. Once any rank
  /// wants a pause, all return early, at the same whole step.
  virtual void advance_to(Step last, const StepListener& listener,
                          const PauseRequest& wants_pause = {}) = 0;
  /// These three do not change the state, so results do not depend on the output cadence.
  [[nodiscard]] virtual Snapshot snapshot() = 0;
  [[nodiscard]] virtual Profiles profiles() = 0;
  [[nodiscard]] virtual Checkpoint checkpoint() const = 0;
  /// Per species, on the whole x axis.
  [[nodiscard]] virtual std::vector<std::vector<double>> densities() = 0;
  /// Per species.
  [[nodiscard]] virtual std::vector<SpeciesHealth> health() const = 0;
  /// The checksum of the stored f, in which a kick may still be owed.
  [[nodiscard]] virtual std::uint64_t checksum() const = 0;
};

}  // namespace vlasotile
