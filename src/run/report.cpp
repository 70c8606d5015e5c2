#include "run/report.hpp"

#include <fmt/format.h>

#include "base/choices.hpp"
#include "run/progress.hpp"

namespace vlasotile {
namespace {

std::string phase_table(const Outcome& outcome) {
  if (outcome.phases.empty() || outcome.steps_taken == 0) return {};
  std::string table = fmt::format("  {:<18}{:>10}{:>10}{:>10}{:>8}\n", "seconds per thread", "min",
                                  "mean", "max", "share");
  for (const PhaseTimes& times : outcome.phases) {
    table += fmt::format("  {:<18}{:>10.4f}{:>10.4f}{:>10.4f}{:>7.1f}%\n", name_of(times.phase),
                         times.min, times.mean, times.max, 100 * times.mean / outcome.loop_seconds);
  }
  return table;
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
  return fmt::format("{}{} at t = {:g} after {}, {:.4g} million updates a second; results in {}{}",
                     phase_table(outcome), outcome.status, setup.time.at(summary.steps),
                     format_duration(outcome.loop_seconds),
                     updates_per_second(outcome, setup) / 1e6, folder.string(),
                     outcome.status == "stopped" ? "; --restart goes on from there" : "");
}

}  // namespace vlasotile
