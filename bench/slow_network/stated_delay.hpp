#pragma once

#include <sys/prctl.h>

#include <algorithm>
#include <chrono>
#include <thread>

namespace vlasotile::bench {

/// Sleeps in place of work. A thread wakes late, and makes up for that in the sleeps that follow
/// at once. After a pause it makes up for little, since its lateness may have cost nothing.
inline void sleep_in_place_of_work(double seconds) {
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  constexpr Seconds short_time(500e-6);
  if (seconds <= 0) return;
  [[maybe_unused]] thread_local const int precise_timers = prctl(PR_SET_TIMERSLACK, 1);
  thread_local Seconds lateness{};
  thread_local Clock::time_point woken;
  const Clock::time_point start = Clock::now();
  if (start - woken > short_time) lateness = std::min(lateness, short_time);
  const Seconds owed = Seconds(seconds) - lateness;
  // No sleep is that short, so the time stays owed.
  if (owed >= Seconds(1e-6)) std::this_thread::sleep_for(owed);
  woken = Clock::now();
  lateness = woken - start - owed;
}

}  // namespace vlasotile::bench
