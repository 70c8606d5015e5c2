#include "solver/integrator.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/errors.hpp"
#include "base/floating_point_modes.hpp"
#include "base/threads.hpp"

namespace vlasotile {
namespace {

MomentSet moments_for_diagnostics(const Case& setup) {
  return {.density = true, .flux = true, .norms = true, .entropy = setup.output.entropy};
}

StageIndex first_stage(const Case& setup, const InitialCondition& start) {
  return start.step() * stages_per_step(setup);
}

/// The kick that a checkpoint is owed follows from its case, unless another scheme has made it.
void require_same_kick_owed(const SavedState& saved, const StageSequence& stages, double dt) {
  const double expected = stages.owed_at(saved.step).time_in_v();
  if (std::abs(saved.kick_owed - expected) <= 1e-12 * dt) return;
  throw InputError(fmt::format(
      "the checkpoint's f is owed a kick of {:g}, but this scheme leaves {:g} at step {}; restart "
      "it with --reference, or with the release that wrote it",
      saved.kick_owed, expected, saved.step));
}

}  // namespace

// The first sums take every moment, since the operators are not known before the mean density is.
Integrator::Integrator(const Case& setup, const InitialCondition& start, const Layout& layout,
                       const Resources& resources)
    : setup_(setup),
      resources_(resources),
      f_(setup, start, layout, source_buffer_of(first_stage(setup, start)),
         moments_for_diagnostics(setup), resources),
      stages_(time_step_of(setup, f_.measures().front().mean_density), setup.time),
      forces_(setup, stages_, f_.sums().moments(), stages_.first_of(start.step())),
      drive_work_(setup, forces_, stages_.operators_of(stages_.first_of(start.step())),
                  start.saved ? start.saved->external_work : 0),
      diagnostics_(setup),
      tuner_(grid_points(setup) / resources.ranks.size() / resources.threads),
      advector_(setup, stages_.cycle(), setup.parallel.modes, f_.tiles(), f_.sums(), resources),
      output_advector_(setup, {stages_.closing()}, output_halo_modes, f_.tiles(), f_.sums(),
                       resources) {
  if (start.saved) require_same_kick_owed(*start.saved, stages_, setup.time.dt);
}

MomentSet Integrator::moments_before(StageIndex stage) const {
  const bool has_diagnostics =
      stages_.place_in_step(stage) == 0 &&
      setup_.output.diagnostics.due(stages_.step_before(stage), setup_.time.steps);
  return stages_.operators_of(stage).needs() | drive_work_.needs() |
         (has_diagnostics ? moments_for_diagnostics(setup_) : MomentSet{});
}

Agreement Integrator::reduce(StageIndex stage, bool wants_to_stop) {
  return f_.sums().reduce(moments_before(stage), wants_to_stop);
}

void Integrator::sum_again(StageIndex stage) {
  f_.sums().sum_again(source_buffer_of(stage), moments_before(stage));
}

void Integrator::solve_field(StageIndex stage) {
  forces_.solve(stage);
  drive_work_.enter_stage(stages_.operators_of(stage));
}

void Integrator::prepare_advection(StageIndex stage, Nanoseconds time_advecting) {
  advector_.prepare({stage, moments_before(stage + 1), tuner_.next_access(time_advecting)},
                    stages_.operators_of(stage), forces_);
}

Halo& Integrator::fit_halo() {
  // A halo that must grow may need the memory that the outputs' halo holds.
  if (!advector_.halo_covers_kicks()) output_advector_.free_halo();
  return advector_.fit_halo();
}

int Integrator::apply_owed_operators(Step step) {
  const StageIndex stage = stages_.first_of(step);
  const OperatorList& owed = stages_.owed_at(step);
  if (owed.empty()) return source_buffer_of(stage);
  if (output_step_ != step) {
    const int tiles = f_.tiles().count();
    output_advector_.prepare({stage}, owed, forces_);
    Halo& halo = output_advector_.fit_halo();
    parallel_for(tiles, resources_.threads, [&](TileId tile, int) { halo.of(stage).pack(tile); });
    halo.of(stage).exchange().post_receives();
    halo.of(stage).exchange().finish();
    parallel_for(tiles, resources_.threads, [&](TileId tile, int thread) {
      output_advector_.advect_tile(halo, tile, thread);
    });
    output_step_ = step;
  }
  return source_buffer_of(stage + 1);
}

const Diagnostics* Integrator::diagnostics(Step step) {
  if (!setup_.output.diagnostics.due(step, setup_.time.steps)) return nullptr;
  const FlushDenormals mode;
  const OperatorList& owed = stages_.owed_at(step);
  const FieldModel& model = forces_.field_model();
  return &diagnostics_.build({step, model.field(), model.energy(), forces_.moments(),
                              forces_.accelerations(), owed.time_in_v(),
                              drive_work_.including(owed)});
}

Snapshot Integrator::snapshot(Step step) {
  const std::span<const double> field = forces_.field_model().field();
  Snapshot result{step,
                  f_.local_parts(apply_owed_operators(step)),
                  {},
                  {field.begin(), field.end()},
                  forces_.field_model().potential()};
  for (const SpeciesMoments& of : forces_.moments()) {
    result.density.emplace_back(of.density.begin(), of.density.end());
  }
  return result;
}

Profiles Integrator::profiles(Step step) {
  const std::span<const double> field = forces_.field_model().field();
  return {step, {field.begin(), field.end()}, f_.sums().profiles(apply_owed_operators(step))};
}

Checkpoint Integrator::checkpoint(Step step) const {
  const int buffer = source_buffer_of(stages_.first_of(step));
  return {{step, stages_.owed_at(step).time_in_v(), drive_work_.done(), f_.tiles().layout().tile[1],
           f_.measures()},
          f_.local_parts(buffer),
          f_.checksum(buffer)};
}

}  // namespace vlasotile
