#pragma once

#include <span>
#include <vector>

#include "case/case.hpp"
#include "moments/species_moments.hpp"

namespace vlasotile {

/// The charges that a case sets once, some of them by the initial f.
struct FixedCharges {
  /// On the whole axis. Empty if it is zero, or if the field solve removes it as a mean.
  std::vector<double> background;
  /// Of Boltzmann electrons, where phi = 0.
  double electron_density = 0;
};

/// `initial` is per species. Throws InputError if the background is not finite, or the electrons'
/// density is not given and has no default.
[[nodiscard]] FixedCharges fixed_charges_of(const Case& setup,
                                            std::span<const InitialMeasures> initial);

}  // namespace vlasotile
