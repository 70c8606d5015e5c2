#pragma once

#include <vector>

#include "physics/electrodes.hpp"

namespace vlasotile {

/// What the field depends on besides the present f.
struct FieldState {
  PerSide<WallDeposit> deposits = {};
  /// With Boltzmann electrons: phi at the left wall, in each column, and at the right wall. The
  /// next solve starts from it, and so its last bits depend on it.
  std::vector<double> potential = {};
};

/// What the diagnostics need of the field besides E.
struct FieldReadings {
  PerSide<WallReading> walls = {};
  double boltzmann_energy = 0;
};

}  // namespace vlasotile
