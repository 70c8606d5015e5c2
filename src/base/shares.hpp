#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "base/types.hpp"

namespace vlasotile {

/// The parts of the loop's time that mean the same under every variant; docs/output.md defines
/// them.
enum class Share : std::uint8_t {
  compute,
  halo_wait,
  reduction,
  field_solve,
  submission,
  imbalance,
  other,
};
inline constexpr int share_count = static_cast<int>(Share::other) + 1;

[[nodiscard]] std::string_view name_of(Share share);

template <typename Value>
struct ByShare : std::array<Value, share_count> {
  [[nodiscard]] Value& of(Share share) { return (*this)[static_cast<int>(share)]; }
  [[nodiscard]] const Value& of(Share share) const { return (*this)[static_cast<int>(share)]; }
};

/// Books the time of a rank's threads to the shares, with idle threads booked to what they wait
/// for.
///
/// At each instant the rank has one *cause* of waiting: the foremost of the activities under way
/// that can delay the whole team, or else `imbalance`. Each cause has a clock that runs only then.
/// A thread reads these clocks around each piece of its work, so for each cause
///
///     idle time = threads * (its clock) - (what its clock ran during each thread's work).
///
/// Work on a tile thus writes no shared memory. Time is kept in *rounds*, from the end of one
/// reduction to the end of the next, which all ranks go through together.
class ShareLedger {
 public:
  /// `settle` must be called before a round beyond these begins.
  static constexpr int most_rounds = 1024;

  /// What a thread does, as far as the shares go.
  struct Work {
    /// Empty while the thread is idle.
    std::optional<Share> share = {};
    bool delays_team = false;

    bool operator==(const Work&) const = default;
  };

  explicit ShareLedger(int threads, Nanoseconds (*clock)() = clock_now);

  /// Called by `thread` alone. Books what it has done since its last call, and returns the time.
  Nanoseconds switch_to(int thread, Work work);
  [[nodiscard]] Work work_of(int thread) const { return threads_[thread].work; }
  /// Any one thread calls this when a reduction has ended.
  void end_round();
  /// Time counts only between these two, and is `other` outside them.
  void resume() { change_cause(Share::other, std::nullopt); }
  void pause() { change_cause(std::nullopt, Share::other); }

  /// Replaces each value with its least over the ranks.
  using LeastOverRanks = std::function<void(std::span<double>)>;
  /// Collective, and while paused. Adds the rounds so far to `seconds`.
  void settle(const LeastOverRanks& least_over_ranks);
  /// Of the settled rounds, as a mean over the threads. `other` is left for the caller, as the
  /// rest of the loop's time.
  [[nodiscard]] const ByShare<double>& seconds() const { return seconds_; }

 private:
  struct Reading {
    Nanoseconds now = 0;
    int round = 0;
    ByShare<Nanoseconds> clocks{};
  };

  /// A sequence lock: `version` is odd while one thread writes the rest.
  struct alignas(cache_line_bytes) Shared {
    std::atomic<std::uint32_t> version = 0;
    std::atomic<int> round = 0;
    std::atomic<Share> cause = Share::other;
    /// The time at which `clocks` were right. That of the cause has run on since.
    std::atomic<Nanoseconds> since = 0;
    ByShare<std::atomic<Nanoseconds>> clocks{};
    /// How many threads delay the team with work of each share.
    ByShare<std::atomic<int>> under_way{};
  };

  struct alignas(cache_line_bytes) Thread {
    Work work;
    Reading at_switch;
    /// For each round: its work, less what each cause's clock ran meanwhile.
    std::vector<ByShare<Nanoseconds>> balances;
  };

  [[nodiscard]] Reading read_unguarded() const;
  [[nodiscard]] Reading read() const;
  /// Stops the clocks for `change`, and returns what they then show.
  template <typename Change>
  Reading write(Change change);
  Reading change_cause(std::optional<Share> ends, std::optional<Share> begins);
  /// The seconds of a round on this rank alone, as a mean over the threads.
  [[nodiscard]] ByShare<double> take_round(int round);

  Shared shared_;
  Nanoseconds (*clock_)();
  std::vector<Thread> threads_;
  /// The clocks at the start of each round, and at the end of the last.
  std::vector<ByShare<Nanoseconds>> round_starts_;
  ByShare<double> seconds_{};
};

}  // namespace vlasotile
