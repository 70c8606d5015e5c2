#include "run/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace vlasotile {
namespace {

constexpr double redraw_seconds = 0.2;
/// A log gets an early estimate of the time left, and then lines at growing intervals.
constexpr double first_log_seconds = 2;
constexpr double shortest_log_seconds = 10;
constexpr double longest_log_seconds = 600;
constexpr int bar_width = 24;

}  // namespace

Progress::Progress(Console& console, const TimeSettings& time, Step first_step)
    : console_(console),
      time_(time),
      first_step_(first_step),
      next_seconds_(console.can_redraw() ? redraw_seconds : first_log_seconds) {}

void Progress::show(Step step) {
  const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
  if (seconds < next_seconds_ || step == first_step_) return;
  const double left =
      seconds * static_cast<double>(time_.steps - step) / static_cast<double>(step - first_step_);
  const std::string status = fmt::format("step {} of {}, t = {:.5g}, {} left", step, time_.steps,
                                         time_.at(step), format_duration(left));
  if (console_.can_redraw()) {
    const std::string filled(bar_width * step / time_.steps, '#');
    console_.redraw(fmt::format("[{:.<{}}] {}", filled, bar_width, status));
    next_seconds_ = seconds + redraw_seconds;
  } else {
    console_.say(status);
    next_seconds_ = seconds + std::clamp(seconds / 4, shortest_log_seconds, longest_log_seconds);
  }
}

std::string format_duration(double seconds) {
  if (seconds < 9.5) return fmt::format("{:.2g} s", seconds);
  const auto whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

}  // namespace vlasotile
