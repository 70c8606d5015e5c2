#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "grid/axis.hpp"

// Finds the peaks and dips of f along v, or of a drive in time, and tells which a grid cannot
// resolve. A step is neither, so a waterbag passes.

namespace vlasotile {

/// With fewer cells per thermal speed, the sum over a Maxwellian's cells misses its density by over
/// 3e-5, and soon by far more: the error is 2 exp(-2 pi^2 cells^2).
inline constexpr double least_cells_per_thermal_speed = 0.75;

/// A peak or a dip in one column.
struct Feature {
  double position = 0;
  /// How far f falls, or for a dip rises, on both sides within a few cells.
  double height = 0;
  bool is_dip = false;
  bool is_narrow = false;
  /// The thermal speed of a Maxwellian that is as wide: at half its height if it is narrow, and
  /// else by its curvature. Not known for a narrow one if f is known only on the grid.
  std::optional<double> width = {};
};

/// Those of a column that is known only on the grid.
[[nodiscard]] std::vector<Feature> features_on_grid(std::span<const double> f, const Axis& v);

struct FineScan {
  std::vector<Feature> features;
  /// Of the function, over the scanned range.
  double integral = 0;
};

/// Those of a function that is known everywhere, even if they fall between the points of `grid`.
/// They are sought on a finer grid over its range, and at the `suspects`.
[[nodiscard]] FineScan scan_finely(const std::function<double(double)>& f, const Axis& grid,
                                   std::span<const double> suspects);

}  // namespace vlasotile
