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

/// Calls `work` with this thread's parts, which are one at most unless OpenMP has held threads
/// back. They are dealt from the last thread down, so that the primary one is the first to be
/// spared.
template <typename Work>
void with_own_parts(int count, Work work) {
  const int team = omp_get_num_threads();
  for (int index = team - 1 - omp_get_thread_num(); index < count; index += team) {
    work(Part{index, count});
  }
}

/// Called by every thread, within work of the primary one. Work in one part stays with that thread,
/// and needs no barrier before or after it.
template <typename Work>
void share(int count, Work work) {
  if (count == 1) {
#pragma omp masked
    work(Part{});
  } else if (count > 1) {
#pragma omp barrier
    with_own_parts(count, work);
#pragma omp barrier
  }
}

/// Called by every thread, once all tiles of `done` are done. Takes the place of `prepare` for the
/// stage after it, and ends in a barrier.
void prepare_next(Stage done, const WorkShares& shares) {
  const Stage stage = done.next();
  if (shares.merge > 1) {
    // A primary thread that has no part sends meanwhile. Any other starts the reduction first.
    if (omp_get_thread_num() == 0 && shares.merge < omp_get_num_threads()) stage.send_all();
    with_own_parts(shares.merge, [&](Part part) { stage.merge_sums(part); });
#pragma omp barrier
  }
#pragma omp masked
  {
    if (shares.merge == 1) stage.merge_sums();
    stage.start_reduction();
    stage.send_all();
    if (shares.drive == 1) stage.evaluate_drive();
  }
  if (shares.drive > 1)
    with_own_parts(shares.drive, [&](Part part) { stage.evaluate_drive(part); });
#pragma omp masked
  {
    done.wait_for_sends();
    stage.finish_reduction();
  }
  if (shares.drive > 1 && shares.charge <= 1) {
#pragma omp barrier
  }
  share(shares.charge, [&](Part part) { stage.find_charge(part); });
#pragma omp masked
  {
    stage.share_charge();
    stage.solve_field();
    // So that no thread waits for a message that is in.
    stage.advance_messages();
  }
  share(shares.kicks, [&](Part part) {
    if (stage.prepare_advection(part)) stage.decide();
  });
  if (shares.kicks == 1) {
#pragma omp barrier
  }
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
