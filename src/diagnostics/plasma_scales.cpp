#include "diagnostics/plasma_scales.hpp"

#include <cmath>

#include "base/array_reductions.hpp"

namespace vlasotile {
namespace {

double frequency_squared(const Case& setup, std::size_t index, double density) {
  const Species& species = setup.species[index];
  return std::abs(setup.field.coupling * density) * species.charge * species.charge / species.mass;
}

}  // namespace

double plasma_frequency(const Case& setup, std::span<const double> mean_densities) {
  double sum = 0;
  for (std::size_t index = 0; index < mean_densities.size(); ++index) {
    sum += frequency_squared(setup, index, mean_densities[index]);
  }
  return std::sqrt(sum);
}

PlasmaScales plasma_scales(const Case& setup, std::span<const SpeciesMoments> moments) {
  PlasmaScales scales;
  for (std::size_t index = 0; index < moments.size(); ++index) {
    const double density = scales.mean_densities.emplace_back(mean_of(moments[index].density));
    const double drift = mean_of(moments[index].flux) / density;
    const double variance = moments[index].second / setup.x.length() / density - drift * drift;
    scales.debye_lengths.push_back(std::sqrt(variance / frequency_squared(setup, index, density)));
  }
  scales.plasma_frequency = plasma_frequency(setup, scales.mean_densities);
  return scales;
}

}  // namespace vlasotile
