#include "physics/fixed_charges.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/array_reductions.hpp"
#include "physics/failures.hpp"

namespace vlasotile {
namespace {

std::vector<double> background_of(const Case& setup, double mean_charge) {
  const bool removes_mean = !setup.walls && !setup.boltzmann;
  if (!setup.field.background) {
    // Boltzmann electrons of the default density are what makes the plasma neutral.
    if (!setup.walls || (setup.boltzmann && !setup.boltzmann->density)) return {};
    const double electrons = setup.boltzmann ? *setup.boltzmann->density : 0;
    return std::vector(setup.x.points, electrons - mean_charge);
  }
  const Formula& formula = *setup.field.background;
  std::vector<double> values(setup.x.points);
  FormulaEvaluator(formula, setup.x).evaluate(0, 0, values);
  for (int column = 0; column < setup.x.points; ++column) {
    if (std::isfinite(values[column])) continue;
    throw InputError(describe_bad_value(setup, formula, values[column], {.column = column}));
  }
  const auto [least, most] = std::ranges::minmax(values);
  if (least == most && (removes_mean || least == 0)) return {};
  return values;
}

}  // namespace

FixedCharges fixed_charges_of(const Case& setup, std::span<const InitialMeasures> initial) {
  double mean_charge = 0;
  double size = 0;
  for (std::size_t species = 0; species < initial.size(); ++species) {
    const double charge = setup.species[species].charge * initial[species].mean_density;
    mean_charge += charge;
    size += std::abs(charge);
  }
  FixedCharges charges{background_of(setup, mean_charge)};
  if (!setup.boltzmann) return charges;
  if (!charges.background.empty()) mean_charge += mean_of(charges.background);
  charges.electron_density = setup.boltzmann->density.value_or(mean_charge);
  if (setup.boltzmann->density || mean_charge > 1e-12 * size) return charges;
  throw InputError(fmt::format(
      "boltzmann.density: by default it is the initial mean of the other charges, but that is "
      "{:.3g}; give the electrons' density at phi = 0, or start with positive ions",
      mean_charge));
}

}  // namespace vlasotile
