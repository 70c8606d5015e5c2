#pragma once

#include <set>
#include <span>
#include <vector>

#include "case/case.hpp"

// The scales that the grid and the step must resolve. Under gravity they are the Jeans scales.

namespace vlasotile {

/// A value for each column, for each species.
using SpeciesColumns = std::span<const std::vector<double>>;

/// Where a species has less than this share of its peak density, it has no thermal scales.
inline constexpr double least_share_of_peak = 0.01;

struct Extremes {
  double least = 0;
  double most = 0;
};

/// omega_p^2 is the sum over species of |coupling| charge^2 density / mass.
struct PlasmaFrequency {
  Extremes local;
  /// That of the mean densities.
  double mean = 0;
  /// Where it is highest.
  double peak_position = 0;
};

[[nodiscard]] PlasmaFrequency plasma_frequency(const Case& setup, SpeciesColumns densities,
                                               const std::set<std::size_t>& left_out = {});

/// The frequency that the step must resolve where the plasma frequency is `omega_p`. Boltzmann
/// electrons screen ions, whose fastest wave is then the grid's shortest.
[[nodiscard]] double fastest_frequency(const Case& setup, double omega_p);
/// What messages call that frequency times dt.
[[nodiscard]] std::string_view name_of_phase_per_step(const Case& setup);

/// All but the density are not finite if the species has no particles.
struct SpeciesScales {
  /// Means over all particles. The temperature is about the local mean velocity.
  double density = 0;
  double drift = 0;
  double temperature = 0;
  Extremes thermal_speed;
  /// The thermal speed over the species' own plasma frequency; infinite if it feels no self-field.
  Extremes debye_length;
};

/// From the integrals of f, v f and v^2 f down each column.
[[nodiscard]] SpeciesScales species_scales(const Case& setup, const Species& species,
                                           std::span<const double> density,
                                           std::span<const double> flux,
                                           std::span<const double> second);

}  // namespace vlasotile
