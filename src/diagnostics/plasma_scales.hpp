#pragma once

#include <span>
#include <vector>

#include "case/case.hpp"
#include "moments/species_moments.hpp"

namespace vlasotile {

/// The scales that the grid and the step must resolve. Under gravity they are the Jeans scales.
struct PlasmaScales {
  std::vector<double> mean_densities;
  double plasma_frequency = 0;
  /// Per species, its thermal speed over its own plasma frequency; not finite if it has none.
  std::vector<double> debye_lengths;
};

/// omega_p^2 is the sum over species of |coupling| charge^2 (mean density) / mass.
[[nodiscard]] double plasma_frequency(const Case& setup, std::span<const double> mean_densities);

/// Needs each species' density, flux and second moment.
[[nodiscard]] PlasmaScales plasma_scales(const Case& setup,
                                         std::span<const SpeciesMoments> moments);

/// When free streaming on the velocity grid brings the longest wave back: length / dv.
[[nodiscard]] inline double recurrence_time(const Case& setup, const Species& species) {
  return setup.x.length() / species.v.spacing();
}

}  // namespace vlasotile
