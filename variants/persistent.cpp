#include <omp.h>

#include <thread>

#include "variants/schedules.hpp"
#include "variants/tile_queues.hpp"

namespace vlasotile::schedules {
namespace {

/// Empty once every tile is taken. The primary thread keeps the messages moving meanwhile.
std::optional<TileId> next_tile(Stage stage, TileQueues& queues, int thread) {
  if (thread == 0) {
    stage.next().send_packed();
    stage.advance_messages();
    stage.next().advance_messages();
  }
  std::optional<TileId> tile = queues.take(stage, thread);
  if (tile || queues.empty()) return tile;

  const auto waiting = stage.timed(Activity::wait_receives);
  for (; !tile && !queues.empty(); tile = queues.take(stage, thread)) {
    if (thread == 0) {
      stage.poll();
      stage.next().send_packed();
    }
    std::this_thread::yield();
  }
  return tile;
}

}  // namespace

/// One parallel region and no tasks. Each thread keeps its own tiles, and starts with those that
/// other ranks need, so a stage's messages travel during the stage before and its reduction.
void persistent(Span& span) {
  TileQueues queues(span.threads());
  queues.refill(span.first());
#pragma omp parallel num_threads(span.threads())
  {
    const int thread = omp_get_thread_num();
    send_first_stage(span);
#pragma omp barrier

    for (Stage stage = span.first(); stage.runs(); stage = stage.next()) {
#pragma omp masked
      {
        stage.next().post_receives();
        stage.record_diagnostics();
      }
      while (const std::optional<TileId> tile = next_tile(stage, queues, thread)) {
        stage.advance(*tile);
      }
#pragma omp barrier
#pragma omp masked
      {
        stage.next().send_all();
        stage.next().prepare();
        stage.wait_for_sends();
        // So that no thread waits for a message that is in while this one records diagnostics.
        stage.next().advance_messages();
        queues.refill(stage.next());
      }
#pragma omp barrier
    }
  }
}

}  // namespace vlasotile::schedules
