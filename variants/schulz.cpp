// Schulz, Brito Gadeschi, Rudyy and Weinzierl, "Task inefficiency patterns for a wave equation
// solver". Each thread has a segment of the rank's tiles, which it traverses in one large task.
#include <atomic>
#include <thread>

#include "variants/enclave_tiles.hpp"
#include "variants/schedules.hpp"
#include "variants/tile_segments.hpp"

namespace vlasotile::schedules {
namespace {

const TileSegments& segments_of(Span& span) {
  return span.kept_with_plans([&] {
    return TileSegments(span.tile_keys(), span.threads(), span.options().segments.value());
  });
}

/// Runs visit(segment) for each in a task, and waits for those tasks but not for their children.
template <typename Visit>
void traverse(std::size_t segments, const Visit& visit) {
#pragma omp taskloop nogroup grainsize(1) shared(visit)
  for (std::size_t segment = 0; segment < segments; ++segment) visit(static_cast<int>(segment));
#pragma omp taskwait
}

enum class Enclaves : std::uint8_t { native, hold_back, backfill };

/// Algorithm 1. Skeleton tiles are those that are outer or on a segment's edge, and the rest are
/// enclaves.
class EnclaveTasking {
 public:
  EnclaveTasking(Span& span, Enclaves form)
      : form_(form), segments_(segments_of(span)), enclaves_(span.tile_count()) {}

  void run(Stage stage) {
    enclaves_.reset();
    stage.record_diagnostics();
#pragma omp taskgroup
    {
      traverse_with(stage, Activity::first_traversal, &EnclaveTasking::advect_or_spawn);
      stage.next().post_receives();
      stage.next().send_all();
      traverse_with(stage, Activity::second_traversal, &EnclaveTasking::collect);
    }
    stage.next().prepare();
    stage.next().wait_for_receives();
    stage.next().wait_for_sends();
  }

 private:
  /// Algorithm 2 is the last line. Only segments that have been started count as busy, so that no
  /// thread waits for one that it would have to run itself.
  void traverse_with(Stage stage, Activity traversal,
                     void (EnclaveTasking::*visit)(Stage, TileId)) {
    traverse(segments_.count(), [&](int segment) {
      {
        const auto scope = stage.timed(traversal);
        ++busy_segments_;
        for (const TileId tile : segments_.tiles_of(segment)) (this->*visit)(stage, tile);
        --busy_segments_;
      }
      while (form_ == Enclaves::backfill && busy_segments_ > 0) run_a_held_tile(stage);
    });
  }

  [[nodiscard]] bool is_skeleton(Stage stage, TileId tile) const {
    return segments_.is_on_edge(tile) || !stage.next().plan().supplies[tile].empty();
  }

  void advect_or_spawn(Stage stage, TileId tile) {
    if (is_skeleton(stage, tile)) return stage.advance(tile);
    const auto submission = stage.timed(Activity::submit, tile, Delays::own_thread);
    if (form_ != Enclaves::native) return enclaves_.hold_back(tile);
#pragma omp task
    run_unless_started(stage, tile);
  }

  void collect(Stage stage, TileId tile) {
    while (!is_skeleton(stage, tile) && !enclaves_.is_finished(tile)) {
      if (form_ != Enclaves::native) {
        run_a_held_tile(stage);
        continue;
      }
      // This may do nothing, or run only tasks of this traversal (the paper's Observation 1).
#pragma omp taskyield
      run_unless_started(stage, tile);
    }
  }

  void run_a_held_tile(Stage stage) {
    const std::optional<TileId> tile = enclaves_.take_held();
    tile ? run_unless_started(stage, *tile) : std::this_thread::yield();
  }

  void run_unless_started(Stage stage, TileId tile) {
    if (!enclaves_.claim(tile)) return std::this_thread::yield();
    stage.advance(tile);
    enclaves_.finish(tile);
  }

  Enclaves form_;
  const TileSegments& segments_;
  EnclaveTiles enclaves_;
  std::atomic<int> busy_segments_ = 0;
};

void run_enclaves(Span& span, Enclaves form) {
  EnclaveTasking tasking(span, form);
#pragma omp parallel num_threads(span.threads())
  {
    exchange_first_stage(span);
#pragma omp masked
    for (Stage stage = span.first(); stage.runs(); stage = stage.next()) tasking.run(stage);
  }
}

}  // namespace

/// Solver 1: one traversal a stage, and then the exchange, which overlaps nothing.
void bsp(Span& span) {
  const TileSegments& segments = segments_of(span);
#pragma omp parallel num_threads(span.threads())
  {
    exchange_first_stage(span);
#pragma omp masked
    for (Stage stage = span.first(); stage.runs(); stage = stage.next()) {
      stage.record_diagnostics();
      traverse(segments.count(), [&](int segment) {
        const auto scope = stage.timed(Activity::first_traversal);
        for (const TileId tile : segments.tiles_of(segment)) stage.advance(tile);
      });
      stage.next().exchange();
      stage.next().prepare();
    }
  }
}

void enclave_native(Span& span) { run_enclaves(span, Enclaves::native); }
void enclave_hold_back(Span& span) { run_enclaves(span, Enclaves::hold_back); }
void enclave_backfill(Span& span) { run_enclaves(span, Enclaves::backfill); }

}  // namespace vlasotile::schedules
