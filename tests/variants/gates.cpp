#include "tests/variants/gates.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <thread>

namespace vlasotile::trial {

void Gates::note(const Event& event, bool ends) {
  const std::scoped_lock lock(turn_);
  (ends ? ended_ : begun_).push_back(event);
}

int Gates::count(const std::vector<Event>& events, const Match& match) const {
  const std::scoped_lock lock(turn_);
  return static_cast<int>(std::ranges::count_if(events, match));
}

void Gates::wait_until(const std::function<bool()>& condition) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 1min;
  while (!has_given_up_ && !condition()) {
    std::this_thread::sleep_for(200us);
    if (std::chrono::steady_clock::now() > deadline && !has_given_up_.exchange(true)) {
      ADD_FAILURE() << "a gate never opened";
    }
  }
}

void Gates::wait_until_begun(const Match& match, int events) {
  wait_until([&] { return begun(match) >= events; });
}

Gates::Match any(Activity activity, StageIndex stage, std::optional<int> thread) {
  return [=](const Event& event) {
    return event.is(activity, stage) && event.thread == thread.value_or(event.thread);
  };
}

}  // namespace vlasotile::trial
