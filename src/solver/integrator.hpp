#pragma once

#include <optional>

#include "solver/accounts.hpp"
#include "solver/advector.hpp"
#include "solver/field_solve.hpp"
#include "solver/memory_access_tuner.hpp"
#include "solver/tiled_distribution.hpp"

namespace vlasotile {

/// The halo of the outputs takes the least memory, whatever the variant.
inline constexpr ParallelModes output_halo_modes{.ghosts = Ghosts::alias,
                                                 .messages = Messages::per_rank};

/// One rank's part of the time integration. Each stage has these four parts:
///
///     field()       sum the moments of f over the ranks, and find the field and the accelerations
///     find_kicks    turn the stage's operators into kicks, and then `prepare_advection`
///     advector()    apply the operators to each tile, and sum the moments of the new f
///     accounts()    beside that, book the drive's work and report the diagnostics
///
/// It leaves the threads and the halo exchange to the caller. The constructor has found the
/// accelerations of the first stage.
class Integrator {
 public:
  /// Collective. All arguments except `start` must outlive it. Throws on every rank.
  Integrator(const Case& setup, const InitialCondition& start, const Layout& layout,
             const Resources& resources);

  /// The moments that a stage's operators, the drive and the diagnostics need at its start.
  [[nodiscard]] MomentSet moments_before(StageIndex stage) const;
  [[nodiscard]] FieldSolve& field() { return field_; }
  /// All threads may call it at once.
  void find_kicks(StageIndex stage, Part part);
  /// Once all kicks are found. `time_advecting` is what all earlier stages have spent in the
  /// kernels. Throws RunError alike on every rank.
  void prepare_advection(StageIndex stage, Nanoseconds time_advecting);
  /// Collective. A halo that covers the kicks of the prepared stage; see `Advector::fit_halo`.
  Halo& fit_halo(StageIndex stage);
  [[nodiscard]] Advector& advector() { return advector_; }
  [[nodiscard]] Accounts& accounts() { return accounts_; }
  /// Collective. Brings the accounts up to the solved stage.
  void settle_accounts(StageIndex stage, const Accounts::Report& report);

  // These are collective, and describe a whole step, whose field must be the last one solved.

  [[nodiscard]] std::vector<std::vector<double>> densities();
  [[nodiscard]] Snapshot snapshot(Step step);
  [[nodiscard]] Profiles profiles(Step step);
  [[nodiscard]] Checkpoint checkpoint(Step step) const;

  [[nodiscard]] const StageSequence& stages() const { return stages_; }
  [[nodiscard]] const TiledDistribution& f() const { return f_; }

 private:
  /// Collective. Readies the `output_advector_`, and returns its halo with the pieces in place.
  Halo& prepare_owed_operators(Step step);
  /// Collective. The buffer that holds f with nothing owed.
  [[nodiscard]] int apply_owed_operators(Step step);
  /// Both are collective.
  [[nodiscard]] std::vector<double> whole_field();
  [[nodiscard]] std::vector<double> whole_potential(std::span<const double> field);

  const Case& setup_;
  const Resources& resources_;
  TiledDistribution f_;
  const StageSequence stages_;
  FieldSolve field_;
  Accounts accounts_;
  MemoryAccessTuner tuner_;
  Advector advector_;
  /// Applies the closing operators for an output, into the buffer that the next stage overwrites.
  Advector output_advector_;
  /// The step whose pieces its halo holds.
  std::optional<Step> prepared_output_;
};

}  // namespace vlasotile
