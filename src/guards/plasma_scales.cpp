#include "guards/plasma_scales.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/array_reductions.hpp"

namespace vlasotile {
namespace {

constexpr Extremes no_extremes{NAN, NAN};

void widen(Extremes& extremes, double value) {
  extremes = {std::fmin(extremes.least, value), std::fmax(extremes.most, value)};
}

bool has_screened_ions(const Case& setup) {
  return setup.boltzmann && std::ranges::all_of(setup.species, [](const Species& species) {
           return species.charge >= 0;
         });
}

}  // namespace

// 1 / omega^2 = 1 / omega_p^2 + 1 / (k c_s)^2, with k = pi / dx.
double fastest_frequency(const Case& setup, double omega_p) {
  if (!has_screened_ions(setup) || omega_p == 0) return omega_p;
  double ratio = 0;
  for (const Species& species : setup.species) ratio = std::max(ratio, species.charge_over_mass());
  const double of_sound =
      std::numbers::pi / setup.x.spacing() * std::sqrt(setup.boltzmann.value().temperature * ratio);
  return 1 / std::hypot(1 / omega_p, 1 / of_sound);
}

std::string_view name_of_phase_per_step(const Case& setup) {
  return has_screened_ions(setup) ? "omega dt of the shortest ion wave" : "omega_p dt";
}

PlasmaFrequency plasma_frequency(const Case& setup, SpeciesColumns densities,
                                 const std::set<std::size_t>& left_out) {
  std::vector<double> weights;
  for (const Species& species : setup.species) {
    const bool counts = !left_out.contains(weights.size());
    weights.push_back(counts ? frequency_squared_per_density(setup, species) : 0);
  }
  PlasmaFrequency frequency{no_extremes};
  double sum_of_squares = 0;
  for (int column = 0; column < setup.x.points; ++column) {
    double square = 0;
    for (std::size_t index = 0; index < densities.size(); ++index) {
      square += weights[index] * densities[index][column];
    }
    const double local = std::sqrt(std::abs(square));
    widen(frequency.local, local);
    if (local == frequency.local.most) frequency.peak_position = setup.x.centre(column);
    sum_of_squares += square;
  }
  frequency.mean = std::sqrt(std::abs(sum_of_squares) / setup.x.points);
  return frequency;
}

SpeciesScales species_scales(const Case& setup, const Species& species,
                             std::span<const double> density, std::span<const double> flux,
                             std::span<const double> second) {
  SpeciesScales scales{mean_of(density), mean_of(flux) / mean_of(density), 0, no_extremes,
                       no_extremes};
  const double least_density = least_share_of_peak * std::ranges::max(density);
  double particles = 0;
  for (std::size_t column = 0; column < density.size(); ++column) {
    const double n = density[column];
    if (n <= 0) continue;
    const double drift = flux[column] / n;
    const double variance = std::max(0.0, second[column] / n - drift * drift);
    particles += n;
    scales.temperature += species.mass * variance * n;
    if (n < least_density) continue;
    widen(scales.thermal_speed, std::sqrt(variance));
    widen(scales.debye_length,
          std::sqrt(variance / (frequency_squared_per_density(setup, species) * n)));
  }
  scales.temperature /= particles;
  return scales;
}

}  // namespace vlasotile
