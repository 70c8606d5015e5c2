#pragma once

#include <chrono>
#include <filesystem>
#include <string>

#include "run/console.hpp"
#include "run/summary.hpp"

namespace vlasotile {

/// Such as "1 rank" or "4 ranks".
[[nodiscard]] std::string counted(int count, std::string_view noun);

/// What a run prints as it starts: the grid, the steps and `solver`.
[[nodiscard]] std::string opening_report(const Case& setup, const std::string& solver,
                                         Step first_step);

/// What a run prints instead if the results in `folder` already reach the requested end.
[[nodiscard]] std::string nothing_to_do_report(const Case& setup, Step step,
                                               const std::filesystem::path& folder);

/// What a run prints as it ends: the phases, shares and times, whether the other field solver would
/// pay, the speed and where the results are.
[[nodiscard]] std::string closing_report(const Case& setup, const Summary& summary,
                                         const std::filesystem::path& folder);

/// A bar with the time left on a terminal, a plain line now and then in a log, or lines of JSON
/// for another program.
class Progress {
 public:
  Progress(Console& console, const TimeSettings& time, Step first_step);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { console_.wipe(); }

  void show(Step step);

 private:
  using Clock = std::chrono::steady_clock;

  void print_json(Step step) const;

  Console& console_;
  TimeSettings time_;
  Step first_step_;
  Clock::time_point start_ = Clock::now();
  double next_seconds_;
};

}  // namespace vlasotile
