#pragma once

#include <span>
#include <vector>

#include "case/case.hpp"

namespace vlasotile {

/// What matters of a spectrum over the periodic box. Each is the number m of a harmonic, and all
/// are 0 for a uniform profile. For white noise they are 1.
struct Harmonics {
  int strongest = 0;
  /// The highest that stands clear of all above it, as a wave does that was put there, and unlike
  /// the tail of a bump's spectrum. At least `strongest`.
  int highest_line = 0;
  /// The highest with half the amplitude of the strongest.
  int half_width = 0;
};

/// `profiles` are sampled alike, evenly over the box. Each harmonic counts with its largest
/// amplitude in any of them.
[[nodiscard]] Harmonics harmonics_of(std::span<const std::vector<double>> profiles);

/// The same for a case's box. Between walls the harmonics are those of the box with its mirror
/// image, so that m counts half waves.
[[nodiscard]] Harmonics harmonics_in_box(const Case& setup,
                                         std::vector<std::vector<double>> profiles);
/// The length of which they are harmonics, in boxes.
[[nodiscard]] inline int boxes_per_period(const Case& setup) { return setup.walls ? 2 : 1; }

/// Finer than the grid, so that harmonics beyond it show as they are, but of a bounded cost.
[[nodiscard]] Axis finer_axis(const Axis& x);

}  // namespace vlasotile
