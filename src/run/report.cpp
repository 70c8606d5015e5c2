#include "run/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "base/choices.hpp"
#include "physics/methods.hpp"
#include "run/solver_advice.hpp"

namespace vlasotile {
namespace {

constexpr double redraw_seconds = 0.2;
/// A log gets an early estimate of the time left, and then lines at growing intervals.
constexpr double first_log_seconds = 2;
constexpr double shortest_log_seconds = 10;
constexpr double longest_log_seconds = 600;
constexpr int bar_width = 24;

/// Such as "42 s", "3 min 5 s" or "2 h 10 min".
std::string format_duration(double seconds) {
  if (seconds < 9.5) return fmt::format("{:.2g} s", seconds);
  const auto whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string phase_table(const Outcome& outcome) {
  if (outcome.phases.empty() || outcome.steps_taken == 0) return {};
  std::string table = fmt::format("  {:<18}{:>10}{:>10}{:>10}{:>9}\n", "seconds per thread", "min",
                                  "mean", "max", "of loop");
  for (const PhaseTimes& times : outcome.phases) {
    table += fmt::format("  {:<18}{:>10.4f}{:>10.4f}{:>10.4f}{:>8.1f}%\n", name_of(times.phase),
                         times.min, times.mean, times.max, 100 * times.mean / outcome.loop_seconds);
  }
  return table;
}

/// The two lines of the shares, and the line of the whole run's times.
std::string share_table(const Outcome& outcome) {
  std::string names;
  std::string values;
  for (int share = 0; outcome.shares && share < share_count; ++share) {
    const std::string_view name = name_of(static_cast<Share>(share));
    names += fmt::format("  {}", name);
    values += fmt::format("{:>{}.1f}%", 100 * (*outcome.shares)[share], name.size() + 1);
  }
  return (outcome.shares ? fmt::format("  shares{}\n        {}\n", names, values) : "") +
         fmt::format("  set-up {}, loop {}, output {}\n", format_duration(outcome.setup_seconds),
                     format_duration(outcome.loop_seconds),
                     format_duration(outcome.output_seconds));
}

std::string solver_advice(const Case& setup, const Summary& summary) {
  const Outcome& outcome = summary.outcome.value();
  if (!summary.parallel || outcome.steps_taken == 0) return {};
  const double stages = static_cast<double>(outcome.steps_taken) * stages_per_step(setup);
  const StageSeconds measured{outcome.serial_solve_seconds / stages, outcome.loop_seconds / stages};
  const auto saving = saving_by_local_solver(setup, summary.ranks, summary.threads, measured);
  if (!saving) return {};
  return fmt::format(
      "  the FFTs took {:.0f}% of the time; in a new run, field.solver=local would save about "
      "{:.0f}%\n",
      100 * measured.ffts / measured.whole, 100 * *saving);
}

}  // namespace

std::string counted(int count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string opening_report(const Case& setup, const std::string& solver, Step first_step) {
  std::string grids;
  for (const Species& species : setup.species) {
    grids += fmt::format("{} {} x {}, ", species.name, setup.x.points, species.v.points);
  }
  return fmt::format("{}{} steps of {:g} by {}{}\non {}", grids, setup.time.steps, setup.time.dt,
                     name_of(setup.scheme.method),
                     first_step > 0 ? fmt::format(", restarted at step {}", first_step) : "",
                     solver);
}

std::string nothing_to_do_report(const Case& setup, Step step,
                                 const std::filesystem::path& folder) {
  return fmt::format(
      "nothing to do: the run in {} has reached t = {:g}; a later time.end extends it",
      folder.string(), setup.time.at(step));
}

std::string closing_report(const Case& setup, const Summary& summary,
                           const std::filesystem::path& folder) {
  const Outcome& outcome = summary.outcome.value();
  return fmt::format(
      "{}{}{}{} at t = {:g} after {}, {:.4g} million updates a second; results in {}{}",
      phase_table(outcome), share_table(outcome), solver_advice(setup, summary), outcome.status,
      setup.time.at(summary.steps), format_duration(outcome.total_seconds),
      updates_per_second(outcome, setup) / 1e6, folder.string(),
      outcome.status == "stopped" ? "; --restart goes on from there" : "");
}

Progress::Progress(Console& console, const TimeSettings& time, Step first_step)
    : console_(console),
      time_(time),
      first_step_(first_step),
      next_seconds_(console.can_redraw() || console.has_json_progress() ? redraw_seconds
                                                                        : first_log_seconds) {
  if (console_.has_json_progress()) print_json(first_step);
}

void Progress::print_json(Step step) const {
  std::cout << fmt::format(R"({{"step": {}, "steps": {}, "time": {}}})", step, time_.steps,
                           time_.at(step)) +
                   '\n'
            << std::flush;
}

void Progress::show(Step step) {
  const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
  const bool ends_json = console_.has_json_progress() && step == time_.steps;
  if ((seconds < next_seconds_ && !ends_json) || step == first_step_) return;
  if (console_.has_json_progress()) {
    next_seconds_ = seconds + redraw_seconds;
    return print_json(step);
  }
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

}  // namespace vlasotile
