#pragma once

#include <span>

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
  /// At `time`, with the Boltzmann electrons of the last `duration` still to arrive. `electrons` is
  /// their density in each column before that. Throws RunError if a formula is not finite.
  [[nodiscard]] PerSide<WallCondition> conditions(double time, double duration,
                                                  std::span<const double> electrons);
  /// Books those electrons, given their density at each wall.
  void collect_electrons(PerSide<double> densities);

  [[nodiscard]] const PerSide<WallDeposit>& deposits() const { return deposits_; }
  [[nodiscard]] PerSide<WallReading> readings(const PerSide<WallValues>& values) const;

 private:
  [[nodiscard]] double floating_charge(int side) const;
  [[nodiscard]] double share_of_electron_flux(std::span<const double> electrons) const;

  const Case& setup_;
  const PerSide<Wall>& walls_;
  PerSide<FormulaEvaluator> formulas_;
  PerSide<WallDeposit> deposits_;
  /// The electrons that the last `conditions` let each wall take, for each unit of their density.
  PerSide<double> electrons_per_density_ = {};
};

}  // namespace vlasotile
