#pragma once

#include <chrono>
#include <cstdint>

namespace vlasotile {

using Nanoseconds = std::int64_t;

/// Real nanoseconds in one of `clock_now`. Only bench/emulate changes it, before it starts a run.
inline std::int64_t clock_slowdown = 1;

/// The clock of every time that a run reports.
[[nodiscard]] inline Nanoseconds clock_now() {
  const Nanoseconds real =
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  return clock_slowdown == 1 ? real : real / clock_slowdown;
}

[[nodiscard]] constexpr double seconds_of(Nanoseconds time) {
  return 1e-9 * static_cast<double>(time);
}

/// Adds the time for which it lives to a total.
class Stopwatch {
 public:
  explicit Stopwatch(double& total_seconds) : total_seconds_(total_seconds) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { total_seconds_ += seconds_of(clock_now() - start_); }

 private:
  double& total_seconds_;
  Nanoseconds start_ = clock_now();
};

}  // namespace vlasotile
