#pragma once

#include <optional>

#include "diagnostics/builder.hpp"
#include "physics/drive.hpp"
#include "solver/advector.hpp"
#include "solver/memory_access_tuner.hpp"
#include "solver/tiled_distribution.hpp"

namespace vlasotile {

/// The halo of the outputs takes the least memory, whatever the variant.
inline constexpr ParallelModes output_halo_modes{.ghosts = Ghosts::alias,
                                                 .messages = Messages::per_rank};

/// One rank's part of the time integration. Each stage has these four parts:
///
///     reduce               sum the moments of f over all ranks
///     solve_field          find the field and the accelerations, and book the drive's work
///     prepare_advection    turn the stage's operators into kicks, and choose the memory access
///     advector()           apply the operators to each tile, and sum the moments of the new f
///
/// It leaves the threads and the halo exchange to the caller. The constructor has reduced and
/// solved the first stage.
class Integrator {
 public:
  /// Collective. All arguments except `start` must outlive it. Throws on every rank.
  Integrator(const Case& setup, const InitialCondition& start, const Layout& layout,
             const Resources& resources);

  /// Collective.
  Agreement reduce(StageIndex stage, bool wants_to_stop);
  /// Collective. Repeats the sums and the reduction of a stage whose scales missed.
  void sum_again(StageIndex stage);
  /// Once for each stage in turn. This and the next throw RunError alike on every rank.
  void solve_field(StageIndex stage);
  /// `time_advecting` is what all earlier stages have spent in the kernels.
  void prepare_advection(StageIndex stage, Nanoseconds time_advecting);
  /// Collective. A halo that covers the prepared kicks; see `Advector::fit_halo`.
  Halo& fit_halo();
  [[nodiscard]] Advector& advector() { return advector_; }

  // These describe a whole step, whose field must be the last one solved.

  /// Null unless diagnostics are due. Valid until the next call.
  [[nodiscard]] const Diagnostics* diagnostics(Step step);
  /// Collective.
  [[nodiscard]] Snapshot snapshot(Step step);
  [[nodiscard]] Profiles profiles(Step step);
  [[nodiscard]] Checkpoint checkpoint(Step step) const;

  [[nodiscard]] const StageSequence& stages() const { return stages_; }
  [[nodiscard]] const TiledDistribution& f() const { return f_; }

 private:
  /// The moments that a stage's operators, the drive and the diagnostics need at its start.
  [[nodiscard]] MomentSet moments_before(StageIndex stage) const;
  /// Collective. The buffer that holds f with nothing owed.
  [[nodiscard]] int apply_owed_operators(Step step);

  const Case& setup_;
  const Resources& resources_;
  TiledDistribution f_;
  const StageSequence stages_;
  Forces forces_;
  DriveWork drive_work_;
  DiagnosticsBuilder diagnostics_;
  MemoryAccessTuner tuner_;
  Advector advector_;
  /// Applies the closing operators for an output, into the buffer that the next stage overwrites.
  Advector output_advector_;
  /// The step for which it has done so.
  std::optional<Step> output_step_;
};

}  // namespace vlasotile
