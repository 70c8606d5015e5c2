#pragma once

#include <exception>
#include <optional>

#include "model/stepper.hpp"
#include "solver/advector.hpp"
#include "solver/field_bound.hpp"
#include "solver/halo.hpp"
#include "solver/memory_access_tuner.hpp"
#include "solver/moment_reduction.hpp"
#include "solver/timeline.hpp"

namespace vlasotile {

/// All that one rank holds of a run. `TiledSolver` changes it between spans, and the verbs of
/// `Stage` within them. Between spans the field of `stage` is solved.
struct SolverState {
  /// Collective. Throws InputError on every rank.
  SolverState(Case case_setup, const InitialCondition& start, const Communicator& communicator,
              const Kernels& kernels);

  /// The sums that solving the field before a stage needs.
  [[nodiscard]] SumLevel sums_before(StageIndex index) const;
  /// The buffer that holds the stored f.
  [[nodiscard]] int buffer() const { return static_cast<int>(stage % 2); }
  /// Collective, between spans. If the sums of `stage` missed the scale of f, makes them again on
  /// the right grids, and solves the field. An error is kept in `failure`.
  void solve_after_rescaling();
  /// Tells the listener of the step that has been solved, unless it was told before. An error is
  /// kept in `failure`.
  void report_step(const StepListener& listener) noexcept;

  const Case setup;
  const Communicator& ranks;
  const Communicator node;
  const int threads;
  const Layout layout;
  StageSequence stages;
  /// The next stage to run.
  StageIndex stage;
  const TileStore tiles;
  std::vector<InitialMeasures> measures;
  ScaleElection sum_scales;
  Advector advector;
  MomentReduction reduction;
  Forces forces;
  FieldBound bound;
  std::optional<Halo> halo;
  DiagnosticsBuilder diagnostics;
  Timeline timeline;
  MemoryAccessTuner access_trial;

  Step reported_step = -1;
  /// Whether some rank asked, in the last reduction, to end the span.
  bool stop_agreed = false;
  /// Whether the last reduction's sums were on the wrong grids, which ends the span unsolved.
  bool needs_rescaling = false;
  /// What went wrong on this rank within a span, which no exception may leave.
  std::exception_ptr failure;

 private:
  /// Collective. Sums the stored f until that has been done on the right grids.
  void sum_stored_f();
};

}  // namespace vlasotile
