// The six task variants of Richard, Latu and Bigot. Each changes one half of the schedule before.
#include "variants/schedules.hpp"
#include "variants/task_forms.hpp"

namespace vlasotile::schedules {
namespace {

void run_stages(Span& span, void (TaskForms::*field_half)(Stage),
                void (TaskForms::*advection_half)(Stage)) {
  TaskForms forms(span);
#pragma omp parallel num_threads(span.threads())
  {
#pragma omp masked
    for (Stage stage = span.first();; stage = stage.next()) {
      (forms.*field_half)(stage);
      if (!stage.runs()) break;
      (forms.*advection_half)(stage);
    }
    end_region_with_priorities();
  }
}

}  // namespace

void task_init(Span& span) {
  run_stages(span, &TaskForms::field_after_dependent_tasks, &TaskForms::advect_after_all_receives);
}

void task_interleaved(Span& span) {
  run_stages(span, &TaskForms::field_after_dependent_tasks, &TaskForms::advect_in_tile_order);
}

void task_taskloop(Span& span) {
  run_stages(span, &TaskForms::field_beside_copies, &TaskForms::advect_in_tile_order);
}

void task_ordered(Span& span) {
  run_stages(span, &TaskForms::field_beside_copies, &TaskForms::advect_in_send_order);
}

void task_funneled(Span& span) {
  run_stages(span, &TaskForms::field_beside_packing_and_copies, &TaskForms::advect_in_send_order);
}

void task_last(Span& span) {
  span.first().post_receives();
  run_stages(span, &TaskForms::field_with_send_task, &TaskForms::advect_with_wait_tasks);
}

}  // namespace vlasotile::schedules
