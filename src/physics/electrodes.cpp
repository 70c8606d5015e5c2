#include "physics/electrodes.hpp"

#include <algorithm>
#include <cmath>

#include "base/array_reductions.hpp"
#include "physics/boltzmann_electrons.hpp"
#include "physics/failures.hpp"

namespace vlasotile {

Electrodes::Electrodes(const Case& setup, const PerSide<WallDeposit>& deposits)
    : setup_(setup),
      walls_(setup.walls.value()),
      formulas_{FormulaEvaluator(walls_[left_side].value, setup.x),
                FormulaEvaluator(walls_[right_side].value, setup.x)},
      deposits_(deposits) {}

void Electrodes::collect(int species, const SpeciesFlows& flows) {
  for (const int side : both_sides)
    deposits_[side].charge += setup_.species[species].charge * flows.taken_by(side);
}

double Electrodes::floating_charge(int side) const {
  return walls_[side].charge + (deposits_[side].charge - deposits_[side].electrons);
}

// Without a reservoir, the electrons in the box are the difference between the ions and the walls'
// charge. The last few stay, lest rounding make their number negative.
double Electrodes::share_of_electron_flux(std::span<const double> electrons) const {
  if (std::ranges::any_of(walls_, &Wall::has_potential)) return 1;
  const double kept = 1e-7 * (deposits_[left_side].electrons + deposits_[right_side].electrons);
  const double number = setup_.x.spacing() * sum_of_values(electrons);
  return number > 2 * kept ? 1 : std::max(0.0, number / kept - 1);
}

PerSide<WallCondition> Electrodes::conditions(double time, double duration,
                                              std::span<const double> electrons) {
  const double time_of_flux =
      duration == 0 || electrons.empty() ? 0 : duration * share_of_electron_flux(electrons);
  const double coupling = setup_.field.coupling;
  PerSide<WallCondition> conditions;
  for (const int side : both_sides) {
    electrons_per_density_[side] = time_of_flux * electron_flux_per_density(setup_, side);
    if (walls_[side].floats()) {
      conditions[side] = {false, inward(side) * coupling * floating_charge(side),
                          coupling * electrons_per_density_[side]};
      continue;
    }
    const double value = formulas_[side].value_at(time, 0);
    if (!std::isfinite(value)) {
      throw RunError(describe_bad_value(setup_, walls_[side].value, value, {.t = time}));
    }
    conditions[side] = {walls_[side].has_potential(), value};
  }
  return conditions;
}

void Electrodes::collect_electrons(PerSide<double> densities) {
  for (const int side : both_sides) {
    // The density at a wall that takes none may be infinite.
    if (electrons_per_density_[side] != 0)
      deposits_[side].electrons += electrons_per_density_[side] * densities[side];
  }
}

PerSide<WallReading> Electrodes::readings(const PerSide<WallValues>& values) const {
  const double coupling = setup_.field.coupling;
  PerSide<WallReading> readings;
  for (const int side : both_sides) {
    const auto [potential, field] = values[side];
    const double induced = coupling == 0 ? 0 : inward(side) * field / coupling;
    // Adding zero keeps -0 out of the output.
    readings[side] = {potential + 0.0, field + 0.0,
                      walls_[side].floats() ? floating_charge(side) : induced + 0.0,
                      deposits_[side].electrons};
  }
  return readings;
}

}  // namespace vlasotile
