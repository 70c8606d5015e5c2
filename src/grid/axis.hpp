#pragma once

#include <vector>

namespace vlasotile {

/// A uniformly spaced axis whose values sit at cell centres.
struct Axis {
  double min = 0;
  double max = 1;
  int points = 1;

  [[nodiscard]] double length() const { return max - min; }
  [[nodiscard]] double largest_magnitude() const { return -min > max ? -min : max; }
  [[nodiscard]] double spacing() const { return length() / points; }
  [[nodiscard]] double centre(int index) const { return min + (index + 0.5) * spacing(); }
};

/// The axes of every species' grid.
struct PhaseSpace {
  Axis x;
  /// Per species.
  std::vector<Axis> v;
};

}  // namespace vlasotile
