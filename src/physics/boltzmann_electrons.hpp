#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>

#include "case/case.hpp"
#include "physics/field_model.hpp"

// What any solver needs to know of Boltzmann electrons. `density` is theirs at phi = 0.

namespace vlasotile {

[[nodiscard]] inline double electron_density(const BoltzmannElectrons& electrons, double density,
                                             double potential) {
  const double ratio = potential / electrons.temperature;
  return density * (electrons.model == BoltzmannModel::linear ? 1 + ratio : std::exp(ratio));
}

/// The integral over x of that of phi dn from phi = 0: the energy that it has taken to rearrange
/// the electrons. Their temperature is held fixed, so it is a free energy.
[[nodiscard]] double electron_energy(const Case& setup, double density,
                                     std::span<const double> potential,
                                     std::span<const double> electrons);

/// The flux that a unit density of electrons brings to a wall: sqrt(T / (2 pi m)) if it is counted.
[[nodiscard]] double electron_flux_per_density(const Case& setup, int side);

/// The potential above which nonlinear electrons may outnumber the charges that they screen.
[[nodiscard]] double critical_potential(const Case& setup, double density,
                                        std::span<const double> charge_density);

/// Where a Newton `step` takes a potential. Above the `critical` one, a rise is cut to that which
/// gives the electrons the density that the linear equation expected of them.
[[nodiscard]] inline double damped_potential(double potential, double step, double critical,
                                             double temperature) {
  const double from = std::max(potential, critical);
  const double to = potential + step;
  return to > from ? from + temperature * std::log1p((to - from) / temperature) : to;
}

/// Whether a Newton step of that `size` has left only rounding errors in the `potential`.
[[nodiscard]] bool is_last_step(const Case& setup, double size,
                                std::span<const double> charge_density,
                                std::span<const double> potential,
                                std::span<const double> electrons);

/// No potential solves the field equation. The message lacks the step.
class BoltzmannFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Without a wall at a given potential, the electrons have to cancel the other charges. Throws
/// BoltzmannFailure if nonlinear ones cannot.
void require_charge_to_balance(const Case& setup, std::span<const double> charge_density,
                               const PerSide<WallCondition>& walls);
[[nodiscard]] BoltzmannFailure no_boltzmann_solution();

}  // namespace vlasotile
