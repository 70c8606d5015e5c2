#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "grid/axis.hpp"

// Finds the peaks and dips of f along v that a grid cannot resolve. A step is neither, so a
// waterbag passes.

namespace vlasotile {

/// With fewer cells per thermal speed, the sum over a Maxwellian's cells misses its density by over
/// 3e-5, and soon by far more: the error is 2 exp(-2 pi^2 cells^2).
inline constexpr double least_cells_per_thermal_speed = 0.75;

/// A peak or a dip in one column.
struct Feature {
  double velocity = 0;
  /// How far f falls, or for a dip rises, on both sides within a few cells.
  double height = 0;
  bool is_dip = false;
  bool is_narrow = false;
  /// If it is narrow, the thermal speed of a Maxwellian as wide at half its height. It is not known
  /// if f is known only on the grid.
  std::optional<double> width = {};
};

/// Those of a column that is known only on the grid.
[[nodiscard]] std::vector<Feature> features_on_grid(std::span<const double> f, const Axis& v);

/// Those of a column that is known everywhere, even if they fall between the grid's points. They
/// are sought on a finer grid, and at the `suspects`.
[[nodiscard]] std::vector<Feature> features_of(const std::function<double(double)>& f,
                                               const Axis& v, std::span<const double> suspects);

}  // namespace vlasotile
