#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/processor_set.hpp"
#include "base/shares.hpp"

namespace vlasotile {

/// What a thread can be doing in a span.
enum class Activity : std::uint8_t {
  advect,
  interior,
  border,
  pack,
  copy,
  post_receives,
  send,
  poll,
  wait_receives,
  wait_sends,
  merge_sums,
  reduce,
  share_charge,
  evaluate_drive,
  find_charge,
  solve_field,
  prepare_advection,
  diagnostics,
  first_traversal,
  second_traversal,
  submit,
};
inline constexpr int activity_count = static_cast<int>(Activity::submit) + 1;

/// Activities, grouped as summary.json reports them. What is left of the loop's time is idle.
enum class Phase : std::uint8_t {
  advection,
  packing,
  ghost_wait,
  reduction,
  field_solve,
  diagnostics,
  submission,
  idle,
};
inline constexpr int phase_count = static_cast<int>(Phase::idle) + 1;

[[nodiscard]] std::string_view name_of(Activity activity);
[[nodiscard]] std::string_view name_of(Phase phase);
[[nodiscard]] Phase phase_of(Activity activity);

/// Whom an activity other than work on a tile keeps waiting. Marking it for the team writes memory
/// that all threads read, which is too dear for what many threads do at once, or for every tile.
enum class Delays : std::uint8_t { team, own_thread };

struct TraceEvent {
  static constexpr int no_tile = -1;

  Nanoseconds begin = 0;
  Nanoseconds end = 0;
  /// The stage that the work is for. Packing and sending may be a stage ahead of the advection.
  StageIndex stage = 0;
  int tile = no_tile;
  Activity activity = Activity::advect;
};

/// A message as its sender starts it, or as its receiver finds it complete.
struct MessageEvent {
  bool is_send = false;
  int peer = 0;
  /// Messages of a stage between the same ranks and with the same tag arrive in their order.
  int tag = 0;
  std::int64_t bytes = 0;
  /// True for the halo, and false for the local field solver.
  bool is_halo = true;
  int thread = 0;
  StageIndex stage = 0;
  Nanoseconds time = 0;
};

/// About the most events that any variant records for a stage on one rank, besides a few for each
/// thread.
[[nodiscard]] constexpr double events_per_stage(double tiles) { return 7 * tiles + 20; }

/// Where each thread's time goes: always as totals, and as events while tracing is on.
class Timeline {
  struct alignas(cache_line_bytes) Thread {
    std::array<Nanoseconds, activity_count> spent{};
    /// The total time of the finished scopes that are nested in the open scope.
    Nanoseconds nested = 0;
    int open_scopes = 0;
    std::vector<TraceEvent> events;
    std::vector<MessageEvent> messages;
    /// Its processor is noted once in each stage.
    StageIndex latest_stage = -1;
    ProcessorSet processors;
  };

 public:
  /// Is called by each thread as one of its activities begins, and as it ends. It may block.
  using Observer = std::function<void(const TraceEvent& event, bool ends)>;

  /// Times the calling OpenMP thread while it lives. A scope within another, such as a task that
  /// runs as it is submitted, counts for the inner one alone.
  class Scope {
   public:
    Scope(Timeline& timeline, Activity activity, StageIndex stage, int tile = TraceEvent::no_tile,
          Delays delays = Delays::team);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Timeline& timeline_;
    int thread_;
    ShareLedger::Work outer_work_;
    Nanoseconds outer_nested_;
    TraceEvent event_;
    bool traced_ = false;
  };

  explicit Timeline(int threads) : ledger_(threads), threads_(threads) {}

  [[nodiscard]] int threads() const { return static_cast<int>(threads_.size()); }
  /// For tests and bench/emulate, between spans.
  void observe(Observer observer) { observer_ = std::move(observer); }
  /// Chooses the stages to trace, and makes room for their events.
  void plan_trace(StageIndex first, StageIndex end, int tiles);
  /// Events are kept from the start of the first traced stage to the start of the one after the
  /// last, whichever stage they work for, so that a gap in a trace is always idle time. A
  /// stage starts as the sums for it are merged. Any thread may call this.
  void enter_stage(StageIndex stage) {
    const bool is_traced = first_traced_ <= stage && stage < end_of_traced_;
    // Every thread reads this line for every event, so it is written only when it changes.
    if (tracing_.load(std::memory_order_relaxed) != is_traced) {
      tracing_.store(is_traced, std::memory_order_relaxed);
      if (!is_traced) end_of_trace_.store(clock_now(), std::memory_order_relaxed);
    }
  }
  /// When the stage after the traced ones began; empty until it has.
  [[nodiscard]] std::optional<Nanoseconds> end_of_trace() const {
    const Nanoseconds end = end_of_trace_.load(std::memory_order_relaxed);
    return end == 0 ? std::nullopt : std::optional(end);
  }
  [[nodiscard]] std::span<const TraceEvent> events(int thread) const {
    return threads_[thread].events;
  }
  /// Is kept while tracing is on, and always within an event of the calling thread.
  void note_message(StageIndex stage, const MessageEvent& message) {
    if (tracing_.load(std::memory_order_relaxed)) trace_message(stage, message);
  }
  [[nodiscard]] std::span<const MessageEvent> messages(int thread) const {
    return threads_[thread].messages;
  }
  /// Where the thread has been seen to work.
  [[nodiscard]] const ProcessorSet& processors(int thread) const {
    return threads_[thread].processors;
  }

  [[nodiscard]] ShareLedger& ledger() { return ledger_; }
  /// A stage at which a span from `first` may end at the latest, if it has room for so many rounds.
  /// The end of a span disturbs a schedule, so it is kept out of the traced stages if it can be.
  [[nodiscard]] StageIndex latest_end_of_span(StageIndex first, StageIndex rounds) const;

  /// The time in a phase or an activity, summed over the threads. No thread may be in it now.
  [[nodiscard]] Nanoseconds spent_in(Phase phase) const;
  [[nodiscard]] Nanoseconds spent_in(Activity activity) const;
  /// The time of a thread in all activities.
  [[nodiscard]] Nanoseconds spent_by(int thread) const;
  /// Each phase's seconds, averaged over the threads. They add up to `loop_seconds`.
  [[nodiscard]] std::array<double, phase_count> phase_seconds(double loop_seconds) const;

 private:
  void trace_message(StageIndex stage, MessageEvent message);

  ShareLedger ledger_;
  std::vector<Thread> threads_;
  Observer observer_;
  StageIndex first_traced_ = 0;
  StageIndex end_of_traced_ = 0;
  std::atomic<bool> tracing_ = false;
  std::atomic<Nanoseconds> end_of_trace_ = 0;
};

/// Where the code that calls MPI notes the messages of a stage. The default notes nothing.
struct MessageLog {
  Timeline* timeline = nullptr;
  StageIndex stage = 0;

  void note(const MessageEvent& message) const {
    if (timeline != nullptr) timeline->note_message(stage, message);
  }
};

}  // namespace vlasotile
