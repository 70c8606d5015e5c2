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

  const auto waiting =
      stage.timed(Activity::wait_receives, TraceEvent::no_tile, Delays::own_thread);
  for (; !tile && !queues.empty(); tile = queues.take(stage, thread)) {
    if (thread == 0) {
      stage.poll();
      stage.next().send_packed();
    }
    std::this_thread::yield();
  }
  return tile;
}

/// All threads must agree on whether it is needed.
void barrier_if(bool is_needed) {
  if (is_needed) {
#pragma omp barrier
  }
}

/// Calls `work` with this thread's parts, which are one at most unless OpenMP has held threads
/// back. A single part stays with the primary thread, whose cache has its data. Several are dealt
/// from the last thread down, so that the primary one is the first to be spared.
template <typename Work>
void with_own_parts(int count, Work work) {
  const int team = omp_get_num_threads();
  const int first = count == 1 ? omp_get_thread_num() : team - 1 - omp_get_thread_num();
  for (int index = first; index < count; index += team) work(Part{index, count});
}

/// Called by every thread, for work that lies between two pieces of the primary thread's work.
template <typename Work>
void share(int count, Work work) {
  barrier_if(count > 1);
  with_own_parts(count, work);
  barrier_if(count > 1);
}

/// Called by every thread, once all tiles of `done` are done. Takes the place of `prepare` for the
/// stage after it, and ends in a barrier.
void prepare_next(Stage done, const WorkShares& shares) {
  const Stage stage = done.next();
  const bool is_primary = omp_get_thread_num() == 0;
  // A primary thread with no part in the merge sends meanwhile. Any other starts the reduction
  // first.
  const bool sends_beside_merge = shares.merge > 1 && shares.merge < omp_get_num_threads();
  if (is_primary && sends_beside_merge) stage.send_all();
  with_own_parts(shares.merge, [&](Part part) { stage.merge_sums(part); });
  barrier_if(shares.merge > 1);

  if (is_primary) {
    stage.start_reduction();
    if (!sends_beside_merge) stage.send_all();
  }
  with_own_parts(shares.drive, [&](Part part) { stage.evaluate_drive(part); });
  if (is_primary) {
    done.wait_for_sends();
    stage.finish_reduction();
  }
  barrier_if(shares.drive > 1 && shares.charge <= 1);

  share(shares.charge, [&](Part part) { stage.find_charge(part); });
  if (is_primary) {
    stage.share_charge();
    stage.solve_field();
    // So that no thread waits for a message that is in while this one records diagnostics.
    stage.advance_messages();
  }
  share(shares.kicks, [&](Part part) {
    if (stage.prepare_advection(part)) stage.decide();
  });
  barrier_if(shares.kicks == 1);
}

}  // namespace

/// One parallel region and no tasks. Each thread keeps its own tiles, and starts with those that
/// other ranks need, so a stage's messages travel during the stage before and its reduction. The
/// threads also share the work between two stages.
void persistent(Span& span) {
  TileQueues queues(span.threads());
#pragma omp parallel num_threads(span.threads())
  {
    const int thread = omp_get_thread_num();
    const auto refill_queues = [&](Stage stage) {
      for (int owner = thread; owner < span.threads(); owner += omp_get_num_threads()) {
        queues.refill(stage, owner);
      }
    };
    refill_queues(span.first());
    send_first_stage(span);
#pragma omp barrier

    for (Stage stage = span.first(); stage.runs(); stage = stage.next()) {
#pragma omp masked
      stage.next().post_receives();
      with_own_parts(span.shares().diagnostics, [&](Part part) { stage.record_diagnostics(part); });
      while (const std::optional<TileId> tile = next_tile(stage, queues, thread)) {
        stage.advance(*tile);
      }
#pragma omp barrier
      refill_queues(stage.next());
      prepare_next(stage, span.shares());
    }
  }
}

}  // namespace vlasotile::schedules
