#include "solver/solver_state.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <cmath>
#include <utility>

#include "model/scales.hpp"
#include "solver/flush_denormals.hpp"
#include "solver/initial_state.hpp"
#include "solver/parallel_for.hpp"
#include "solver/tiled_solver.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile {
namespace {

TileStore allocate_tiles(const Layout& layout, const Communicator& ranks) {
  std::optional<TileStore> tiles;
  ranks.run_and_share_errors([&] { tiles.emplace(layout, ranks.rank()); });
  return std::move(tiles).value();
}

/// Fills the tiles. At step 0 the mean densities are left to be found.
std::vector<InitialMeasures> fill_and_measure(const SolverState& state,
                                              const InitialCondition& start) {
  std::vector<double> largest;
  state.ranks.run_and_share_errors([&] {
    largest = fill_initial_state(state.setup, start, state.tiles, state.buffer(), state.threads);
  });
  if (start.saved) return start.saved->species;
  std::vector<InitialMeasures> measures;
  measures.reserve(largest.size());
  for (const double value : largest) measures.push_back({state.ranks.max(value), 0});
  return measures;
}

/// The kick that a checkpoint is owed follows from its case, unless another scheme has made it.
void require_same_kick_owed(const SavedState& saved, const StageSequence& stages, double dt) {
  const double expected = stages.kick_owed(saved.step);
  if (std::abs(saved.kick_owed - expected) <= 1e-12 * dt) return;
  throw InputError(fmt::format(
      "the checkpoint's f is owed a kick of {:g}, but this scheme leaves {:g} at step {}; restart "
      "it with --reference, or with the release that wrote it",
      saved.kick_owed, expected, saved.step));
}

}  // namespace

SolverState::SolverState(Case case_setup, const InitialCondition& start,
                         const Communicator& communicator, const Kernels& kernels)
    : setup(std::move(case_setup)),
      ranks(communicator),
      node(ranks.node()),
      threads(omp_get_max_threads()),
      layout(agreed_layout(setup, ranks)),
      stages(setup),
      stage(start.saved ? stages.first_of(start.saved->step) : 0),
      tiles(allocate_tiles(layout, ranks)),
      measures(fill_and_measure(*this, start)),
      sum_scales(setup, measures),
      advector(setup, stages, tiles, kernels, sum_scales.grids(), threads),
      reduction(setup, layout, ranks),
      forces(setup, stages, start.saved ? start.saved->external_work : 0),
      bound(setup, stages),
      diagnostics(setup),
      timeline(threads),
      access_trial(grid_points(setup) / ranks.size() / threads) {
  if (const std::optional<StepRange> traced = setup.output.trace_steps) {
    timeline.plan_trace(stages.first_of(traced->first - 1), stages.first_of(traced->last),
                        tiles.count());
  }
  sum_stored_f();
  const FlushDenormals mode;
  for (std::size_t species = 0; !start.saved && species < measures.size(); ++species) {
    measures[species].mean_density = mean_of(reduction.moments()[species].density);
  }
  stages = StageSequence(setup, measures.front().mean_density);
  if (start.saved) require_same_kick_owed(*start.saved, stages, setup.time.dt);
  try {
    forces.solve(stage, reduction.moments());
  } catch (const RunError& error) {
    throw InputError(error.what());
  }
}

void SolverState::sum_stored_f() {
  const SumLevel level = sums_before(stage);
  for (;;) {
    parallel_for(tiles.count(), threads, [&](TileId tile, int thread) {
      const FlushDenormals mode;
      advector.sum_tile(tile, buffer(), level, thread);
    });
    const FlushDenormals mode;
    if (reduction.reduce(advector.sums(), level, sum_scales, false).scales_were_right) return;
    sum_scales.follow_votes(level, ranks);
  }
}

void SolverState::solve_after_rescaling() {
  if (!std::exchange(needs_rescaling, false)) return;
  sum_scales.follow_votes(sums_before(stage), ranks);
  sum_stored_f();
  try {
    const FlushDenormals mode;
    forces.solve(stage, reduction.moments());
  } catch (const RunError&) {
    if (!failure) failure = std::current_exception();
  }
}

SumLevel SolverState::sums_before(StageIndex index) const {
  if (stages.place_in_step(index) == 0 &&
      setup.output.diagnostics.due(stages.step_before(index), setup.time.steps)) {
    return setup.output.entropy ? SumLevel::entropy : SumLevel::diagnostics;
  }
  const bool needs_current = setup.scheme.method == Method::unsplit || setup.field.external;
  return needs_current ? SumLevel::flux : SumLevel::density;
}

void SolverState::report_step(const StepListener& listener) noexcept {
  const Step step = stages.step_before(stage);
  if (step == reported_step || failure) return;
  reported_step = step;
  if (!ranks.is_root()) return;
  try {
    const Diagnostics* row = nullptr;
    if (setup.output.diagnostics.due(step, setup.time.steps)) {
      const FlushDenormals mode;
      row = &diagnostics.build(step, forces.field(), forces.moments(), stages.kick_owed(step),
                               forces.external_work());
    }
    listener(step, row);
  } catch (...) {
    failure = std::current_exception();
  }
}

}  // namespace vlasotile
