#include "physics/electrodes.hpp"

#include <cmath>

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

PerSide<WallCondition> Electrodes::conditions(double time, double duration) {
  const double coupling = setup_.field.coupling;
  PerSide<WallCondition> conditions;
  for (const int side : both_sides) {
    if (walls_[side].floats()) {
      conditions[side] = {false, inward(side) * coupling * floating_charge(side),
                          coupling * duration * electron_flux_per_density(setup_, side)};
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

void Electrodes::collect_electrons(PerSide<double> densities, double duration) {
  for (const int side : both_sides) {
    const double flux = electron_flux_per_density(setup_, side);
    if (flux != 0) deposits_[side].electrons += duration * flux * densities[side];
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
