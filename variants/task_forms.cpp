#include "variants/task_forms.hpp"

namespace vlasotile::schedules {
namespace {

/// A taskloop of one verb over all tiles, without dependences. Returns when it is done.
void run_taskloop(Stage stage, void (Stage::*verb)(TileId) const) {
  {
    const auto submission = stage.timed(Activity::submit);
    const std::size_t tiles = stage.tiles().size();
// clang 19 crashes if these two are firstprivate.
#pragma omp taskloop nogroup shared(stage, verb)
    for (std::size_t place = 0; place < tiles; ++place) (stage.*verb)(stage.tiles()[place]);
  }
#pragma omp taskwait
}

void submit_diagnostics(Stage stage) {
#pragma omp task
  stage.record_diagnostics();
}

void start_exchange(Stage stage) {
  stage.post_receives();
  stage.send_all();
}

}  // namespace

void TaskForms::hand_over_packing(Stage stage) {
#pragma omp task depend(out : *packed_)
  run_taskloop(stage, &Stage::pack);
}

void TaskForms::hand_over_copies(Stage stage) {
  copies_handed_over_ = true;
#pragma omp task depend(out : *copied_)
  run_taskloop(stage, &Stage::copy_local_pieces);
}

void TaskForms::submit_interiors(Stage stage, int priority) {
  const auto submission = stage.timed(Activity::submit);
  for (const TileId tile : stage.tiles()) {
#pragma omp task depend(inout : *values_of(tile)) priority(priority)
    stage.advect_interior(tile);
  }
}

void TaskForms::submit_border(Stage stage, TileId tile) {
  const auto submission = stage.timed(Activity::submit, tile);
  // g++ takes a variable that only a `depend` clause names for unused.
  [[maybe_unused]] Token copies = copies_handed_over_ ? copied_ : ghosts_of(tile);
#pragma omp task depend(inout : *values_of(tile), *ghosts_of(tile)) depend(in : *copies)
  stage.advect_border(tile);
}

void TaskForms::field_after_dependent_tasks(Stage stage) {
  {
    const auto submission = stage.timed(Activity::submit);
    for (const TileId tile : stage.tiles()) {
#pragma omp task depend(inout : *values_of(tile))
      stage.pack(tile);
    }
  }
#pragma omp taskwait
  {
    const auto submission = stage.timed(Activity::submit);
    for (const TileId tile : stage.tiles()) {
      [[maybe_unused]] const TileId* sources = stage.plan().windows[tile].local_sources.data();
      [[maybe_unused]] const int count =
          static_cast<int>(stage.plan().windows[tile].local_sources.size());
#pragma omp task depend(iterator(i = 0 : count), in : *values_of(sources[i])) \
    depend(out : *ghosts_of(tile))
      stage.copy_local_pieces(tile);
    }
  }
#pragma omp taskwait
  stage.prepare();
}

void TaskForms::field_beside_copies(Stage stage) {
#pragma omp taskwait
  run_taskloop(stage, &Stage::pack);
  hand_over_copies(stage);
  stage.prepare();
}

void TaskForms::field_beside_packing_and_copies(Stage stage) {
#pragma omp taskwait
  hand_over_copies(stage);
#pragma omp taskgroup
  {
    hand_over_packing(stage);
    stage.prepare();
  }
}

void TaskForms::field_with_send_task(Stage stage) {
#pragma omp taskwait
  hand_over_packing(stage);
  hand_over_copies(stage);
  stage.reduce();
#pragma omp task depend(in : *packed_) depend(inout : *mpi_) priority(mpi_priority)
  stage.send_all();
  stage.solve_field();
  stage.prepare_advection();
  stage.decide();
}

void TaskForms::advect_after_all_receives(Stage stage) {
  submit_diagnostics(stage);
  start_exchange(stage);
  submit_interiors(stage, 0);
  stage.wait_for_receives();
  const auto submission = stage.timed(Activity::submit);
  for (const TileId tile : stage.tiles()) submit_border(stage, tile);
  stage.wait_for_sends();
}

void TaskForms::advect_between_waits(Stage stage, std::span<const TileId> order) {
  // A lone thread may run each task as it is submitted, and would then overlap nothing.
  const bool alone = span_.threads() == 1;
  if (alone) start_exchange(stage);
  const auto submission = stage.timed(Activity::submit);
  submit_interiors(stage, 0);
  submit_diagnostics(stage);
  if (!alone) start_exchange(stage);
  for (const TileId tile : order) {
    stage.wait_for_pieces(tile);
    submit_border(stage, tile);
  }
  stage.wait_for_sends();
}

void TaskForms::advect_with_wait_tasks(Stage stage) {
  const auto submission = stage.timed(Activity::submit);
  submit_interiors(stage, urgent_priority);
  submit_diagnostics(stage);
  for (const TileId tile : stage.groups().by_arrival) {
    if (!stage.plan().windows[tile].receives.empty()) {
#pragma omp task depend(inout : *mpi_) depend(out : *ghosts_of(tile)) priority(mpi_priority)
      stage.wait_for_pieces(tile);
    }
    submit_border(stage, tile);
  }
#pragma omp task depend(inout : *mpi_) priority(mpi_priority)
  stage.next().post_receives();
#pragma omp task depend(inout : *mpi_) priority(mpi_priority)
  stage.wait_for_sends();
}

}  // namespace vlasotile::schedules
