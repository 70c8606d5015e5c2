#include "diagnostics/physics_warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "diagnostics/plasma_scales.hpp"
#include "physics/failures.hpp"

namespace vlasotile {
namespace {

constexpr double most_at_edge = 1e-6;
constexpr double most_number_drift = 1e-4;
constexpr double most_spurious_growth = 0.01;
/// As a share of the sum of |charge density|. Cutting off the tails gives less than this.
constexpr double most_net_charge = 1e-4;

double duration_of(const Case& setup) {
  return static_cast<double>(setup.time.steps) * setup.time.dt;
}

}  // namespace

PhysicsWarnings::PhysicsWarnings(const Case& setup, std::function<void(const std::string&)> warn)
    : setup_(setup), warn_(std::move(warn)) {}

void PhysicsWarnings::check_case(std::span<const double> mean_densities) const {
  check_time_step(mean_densities);
  check_net_charge(mean_densities);
  if (!has_distinct_times(setup_.time)) {
    warn_(fmt::format(
        "near t = {:g} double precision cannot tell steps of {:g} apart, so several rows will have "
        "the same time; use a time.start nearer 0",
        setup_.time.start, setup_.time.dt));
  }
  for (const Species& species : setup_.species) {
    const double recurrence = recurrence_time(setup_, species);
    if (duration_of(setup_) <= recurrence) continue;
    warn_(fmt::format(
        "the run passes the recurrence time of {0}, {1:.4g}, at which its velocity grid brings "
        "back waves that had mixed away; raise species.{0}.v_points above {2:.0f}, or end sooner",
        species.name, recurrence, std::ceil(species.v.points * duration_of(setup_) / recurrence)));
  }
}

void PhysicsWarnings::check_time_step(std::span<const double> mean_densities) const {
  const double frequency = plasma_frequency(setup_, mean_densities);
  const double phase_per_step = frequency * setup_.time.dt;
  // The margin is for a density that is 1 but for rounding.
  if (phase_per_step > 1 + 1e-6) {
    warn_(fmt::format(
        "omega_p dt is {:.3g}, so the step does not resolve the plasma frequency; lower time.dt "
        "to well under {:.3g}",
        phase_per_step, 1 / frequency));
  }
  // Gravity has no Langmuir waves.
  if (setup_.scheme.method != Method::unsplit || setup_.field.coupling <= 0) return;
  const double growth =
      std::expm1(frequency * std::pow(phase_per_step, 3) / 8 * duration_of(setup_));
  if (growth <= most_spurious_growth) return;
  warn_(
      fmt::format(R"(over this run "unsplit" lets a Langmuir wave grow spuriously by {:.3g}%; use )"
                  R"(scheme.method = "strang", or lower time.dt)",
                  100 * growth));
}

void PhysicsWarnings::check_net_charge(std::span<const double> mean_densities) const {
  if (setup_.species.size() < 2 || setup_.field.coupling <= 0) return;
  double net = 0;
  double gross = 0;
  for (std::size_t species = 0; species < mean_densities.size(); ++species) {
    net += setup_.species[species].charge * mean_densities[species];
    gross += std::abs(setup_.species[species].charge * mean_densities[species]);
  }
  if (std::abs(net) <= most_net_charge * gross) return;
  warn_(fmt::format(
      "the species carry a net charge density of {:.3g}, which a fixed uniform background cancels; "
      "unless that is meant, change their charges or the size of their initial f",
      net));
}

void PhysicsWarnings::check_state(Step step, std::span<const SpeciesHealth> species) {
  initial_densities_.resize(species.size());
  for (std::size_t index = 0; index < species.size(); ++index) {
    const SpeciesHealth& of = species[index];
    initial_densities_[index] = of.initial.mean_density;
    const double share = of.largest_at_edge / of.initial.largest_value;
    if (share > most_at_edge && at_edge_.insert(index).second) {
      const Species& culprit = setup_.species[index];
      warn_(
          fmt::format("by t = {0:g} f of {1} at the edge of its v_range has reached {2:.2g} of its "
                      "maximum, so particles {3}; widen species.{1}.v_range",
                      setup_.time.at(step), culprit.name, share,
                      culprit.v_boundary == Boundary::zero ? "are lost" : "wrap around"));
    }
    check_number(step, index, of.mean_density);
  }
}

void PhysicsWarnings::check_row(const Diagnostics& row) {
  for_each_value(row, [&](double value) {
    if (std::isfinite(value) || std::exchange(overflowed_, true)) return;
    warn_(
        fmt::format("at t = {:g} a diagnostic is too large for double precision; choose units in "
                    "which f and the field are nearer 1",
                    row.time));
  });
  const auto is_tiny = [](double size) { return size > 0 && size < smallest_squarable; };
  const bool has_tiny_f = std::ranges::any_of(row.species, is_tiny, &SpeciesDiagnostics::l1);
  if ((has_tiny_f || is_tiny(row.max_field)) && !std::exchange(underflowed_, true)) {
    warn_(
        fmt::format("at t = {:g} {} is too small for double precision to hold its square; choose "
                    "units in which f and the field are nearer 1",
                    row.time, has_tiny_f ? "f" : "the field"));
  }
  for (std::size_t index = 0; index < row.species.size(); ++index) {
    check_number(row.step, index, row.species[index].number / setup_.x.length());
  }
}

void PhysicsWarnings::check_number(Step step, std::size_t species, double mean_density) {
  const double initial = initial_densities_.at(species);
  const double drift = mean_density / initial - 1;
  const bool has_drifted = initial > 0 && std::abs(drift) > most_number_drift;
  if (!has_drifted || !drifted_.insert(species).second) return;
  warn_(
      fmt::format("by t = {0:g} the number of {1} has changed by {2:.2g} of itself; widen "
                  "species.{1}.v_range{3}",
                  setup_.time.at(step), setup_.species[species].name, drift,
                  setup_.scheme.method == Method::unsplit
                      ? R"(, or use scheme.method = "strang", which conserves it)"
                      : ""));
}

}  // namespace vlasotile
