#include "variants/schedules.hpp"

namespace vlasotile::schedules {
namespace {

/// Tile tasks name a sentinel as `in`, so they run side by side; a task that names it as `inout`
/// then waits for all of them, and for nothing else. Without priorities the submitting thread would
/// start on its newest tasks, the inner ones, and leave nothing to overlap the exchange.
void submit_stage(Stage stage, Token outer, Token inner) {
  const auto submission = stage.timed(Activity::submit);
  for (const TileId tile : stage.groups().outer) {
#pragma omp task depend(in : *outer) priority(urgent_priority)
    stage.advance(tile);
  }

#pragma omp task depend(inout : *outer) priority(mpi_priority)
  stage.next().exchange();

  for (const TileId tile : stage.groups().inner) {
#pragma omp task depend(in : *inner)
    stage.advance(tile);
  }
  stage.record_diagnostics();

#pragma omp task depend(inout : *outer, *inner)
  stage.next().prepare();
}

}  // namespace

/// Gracia et al., "Hybrid MPI/StarSs - a case study": a blocking exchange, for the next stage, is a
/// task that waits for the outer tiles alone, and so overlaps the inner ones.
void task_sentinel(Span& span) {
  char outer = 0;
  char inner = 0;
#pragma omp parallel num_threads(span.threads())
  {
    exchange_first_stage(span);
#pragma omp masked
    for (Stage stage = span.first(); stage.runs(); stage = stage.next()) {
      submit_stage(stage, &outer, &inner);
#pragma omp taskwait
    }
    end_region_with_priorities();
  }
}

}  // namespace vlasotile::schedules
