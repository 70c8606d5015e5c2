#pragma once

#include "case/case.hpp"
#include "moments/species_moments.hpp"
#include "physics/field_model.hpp"

namespace vlasotile {

/// What a wall has gathered since the start.
struct WallDeposit {
  /// Of the kinetic species, net of what it has injected.
  double charge = 0;
  /// The number of Boltzmann electrons.
  double electrons = 0;
};

/// A wall's columns of the diagnostics.
struct WallReading {
  double potential = 0;
  double field = 0;
  /// Per area. It is the one that the field implies, unless the wall floats.
  double charge = 0;
  double electrons_absorbed = 0;
};

/// The two walls as conditions on the field, with the charge that has reached them.
class Electrodes {
 public:
  /// `setup` has walls, and must outlive it.
  Electrodes(const Case& setup, const PerSide<WallDeposit>& deposits);

  /// Books what a species has carried through the walls.
  void collect(int species, const SpeciesFlows& flows);
  /// At `time`, with the Boltzmann electrons of the last `duration` still to arrive. Throws
  /// RunError if a formula is not finite.
  [[nodiscard]] PerSide<WallCondition> conditions(double time, double duration);
  /// Books those electrons, given their density at each wall.
  void collect_electrons(PerSide<double> densities, double duration);

  [[nodiscard]] const PerSide<WallDeposit>& deposits() const { return deposits_; }
  [[nodiscard]] PerSide<WallReading> readings(const PerSide<WallValues>& values) const;

 private:
  [[nodiscard]] double floating_charge(int side) const;

  const Case& setup_;
  const PerSide<Wall>& walls_;
  PerSide<FormulaEvaluator> formulas_;
  PerSide<WallDeposit> deposits_;
};

}  // namespace vlasotile
