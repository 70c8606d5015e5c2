#pragma once

#include <optional>
#include <span>
#include <vector>

#include "physics/field_state.hpp"
#include "physics/fixed_charges.hpp"
#include "reference/poisson.hpp"

namespace vlasotile::reference {

/// The field of a case's charges, with its background, walls and Boltzmann electrons.
class SelfField {
 public:
  /// `setup` must outlive it. A `state` with a potential is taken to solve the first charge.
  SelfField(const Case& setup, std::span<const InitialMeasures> initial, const FieldState& state);

  /// Books what a species has carried through the walls.
  void collect(int species, const SpeciesFlows& flows);
  /// For the species' charge density at `time`, which is `duration` after the last solve. Throws
  /// RunError and BoltzmannFailure.
  void solve(std::vector<double> rho, double time, double duration);

  [[nodiscard]] const Fields& fields() const { return fields_; }
  /// The phi by which the accounts weigh a charge.
  [[nodiscard]] std::vector<double> potential_for_work() const;
  [[nodiscard]] std::vector<double> electron_density() const;
  [[nodiscard]] FieldReadings readings() const;
  [[nodiscard]] FieldState state() const;

 private:
  const Case& setup_;
  FixedCharges fixed_;
  std::optional<Electrodes> electrodes_;
  std::vector<double> boltzmann_state_;
  std::vector<double> rho_;
  Fields fields_;
};

}  // namespace vlasotile::reference
