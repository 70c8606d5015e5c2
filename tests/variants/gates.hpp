#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "base/timeline.hpp"

namespace vlasotile::trial {

struct Event : TraceEvent {
  int thread = 0;

  [[nodiscard]] bool is(Activity of, StageIndex in_stage) const {
    return activity == of && stage == in_stage;
  }
  [[nodiscard]] bool holds(const Event& other) const {
    return thread == other.thread && begin <= other.begin && other.end <= end;
  }
  [[nodiscard]] bool overlaps(const Event& other) const {
    return begin < other.end && other.begin < end;
  }
};

/// Lets a test stop one thread of a run until others have done something. So the order that a
/// schedule allows is forced to happen, however busy the machine is. Any thread may call these.
class Gates {
 public:
  using Match = std::function<bool(const Event&)>;

  void note(const Event& event, bool ends) {
    const std::scoped_lock lock(turn_);
    (ends ? ended_ : begun_).push_back(event);
  }
  [[nodiscard]] int begun(const Match& match) const { return count(begun_, match); }
  [[nodiscard]] int ended(const Match& match) const { return count(ended_, match); }

  /// If the schedule does not allow `condition` to come about, this fails the test after a minute,
  /// and all gates then stay open.
  void wait_until(const std::function<bool()>& condition) {
    using namespace std::chrono_literals;
    const auto deadline = std::chrono::steady_clock::now() + 1min;
    while (!has_given_up_ && !condition()) {
      std::this_thread::sleep_for(200us);
      if (std::chrono::steady_clock::now() > deadline && !has_given_up_.exchange(true)) {
        ADD_FAILURE() << "a gate never opened";
      }
    }
  }
  void wait_until_begun(const Match& match, int events = 1) {
    wait_until([&] { return begun(match) >= events; });
  }

 private:
  [[nodiscard]] int count(const std::vector<Event>& events, const Match& match) const {
    const std::scoped_lock lock(turn_);
    return static_cast<int>(std::ranges::count_if(events, match));
  }

  mutable std::mutex turn_;
  std::vector<Event> begun_;
  std::vector<Event> ended_;
  std::atomic<bool> has_given_up_ = false;
};

/// Matches an activity in a stage, on any thread or on one.
[[nodiscard]] inline Gates::Match any(Activity activity, StageIndex stage,
                                      std::optional<int> thread = std::nullopt) {
  return [=](const Event& event) {
    return event.is(activity, stage) && event.thread == thread.value_or(event.thread);
  };
}

}  // namespace vlasotile::trial
