#pragma once

#include <span>
#include <vector>

#include "case/case.hpp"
#include "reference/poisson.hpp"

// Numerov's equations with Boltzmann electrons, whose density is `density` at phi = 0. A `state` is
// phi at the left wall, in each column and at the right wall, as in `FieldState`.

namespace vlasotile::reference {

/// Their density in each column; empty if the state is.
[[nodiscard]] std::vector<double> electrons_of(const Case& setup, double density,
                                               std::span<const double> state);

/// Solves by Newton's method, from `state` unless that is empty. Throws BoltzmannFailure.
void solve_boltzmann(const Case& setup, double density, std::span<const double> rho,
                     const PerSide<WallCondition>& walls, std::vector<double>& state);

[[nodiscard]] Fields fields_of_boltzmann(const Case& setup, double density,
                                         std::span<const double> rho,
                                         std::span<const double> state);

}  // namespace vlasotile::reference
