#pragma once

#include <vector>

#include "reference/integrals.hpp"
#include "stepper/states.hpp"

namespace vlasotile::reference {

/// A species' stored f, with its moments and acceleration.
struct Population {
  const Species* species;
  Distribution f;
  Profile density;
  Profile flux;
  Profile acceleration;
  /// The largest |f| seen so far in the first and last rows of v.
  double largest_at_edge = 0;
  /// The density that sources and sinks have added in the last stage.
  Profile sourced = {};
};

/// Only their f is set. They point into `setup`. Throws InputError if a value is not finite.
[[nodiscard]] std::vector<Population> initial_populations(const Case& setup,
                                                          const InitialCondition& initial);
[[nodiscard]] std::vector<InitialMeasures> measures_of(const std::vector<Population>& populations);

}  // namespace vlasotile::reference
