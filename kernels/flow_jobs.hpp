#pragma once

#include "kernels/kernels.hpp"

// What the kernels need to know of the ways by which f enters and leaves the grid: walls, sources
// and sinks, and the ends of v. docs/bounded.md has the scheme.

namespace vlasotile {

/// The sums of f and of v^2 f over some points.
struct Amount {
  double number = 0;
  double second = 0;
};

/// What has crossed one wall.
struct WallFlow {
  Amount absorbed;
  Amount injected;
};

/// A row is slow if its stencil reaches downstream. The margin keeps rounding from deciding.
[[gnu::always_inline]] constexpr bool is_slow_row(double cells_moved, int degree) {
  const int most_cells = (degree - 1) / 2;
  return cells_moved <= most_cells + 1e-9;
}

/// The walls of one species. Arrays are by side.
struct WallJob {
  int columns = 0;
  int rows = 0;
  /// The cells that hold f or its mirror image. Those past them are ghosts.
  Interval with_images;
  bool is_open[2] = {};
  /// Per row, the f that enters, if there is one that does not vary in time.
  const double* steady_inflow[2] = {};
  bool inflow_varies[2] = {};
  /// If it varies: writes the f that enters a row from `depth` + n `spacing` cells behind a wall, n
  /// < `count`.
  void (*inflow)(void* context, int side, int row, double depth, double spacing, int count,
                 double* values) = nullptr;
  void* context = nullptr;
  /// The job that has a wall's cell adds to these, row by row.
  WallFlow* flows = nullptr;
};

/// Half a step of a source and a sink, which comes before the drift and again after it:
///
///     f = retained(x) f + sum over products of of_x(x) of_v(v) + rest(x, v)
struct RelaxJob {
  /// Arrays on the columns are indexed like the kicks. All may be read `padding` past their ends.
  static constexpr int padding = 16;

  int rows = 0;
  int products = 0;
  const double* retained = nullptr;
  /// Product n starts at n strides.
  const double* of_x = nullptr;
  std::ptrdiff_t x_stride = 0;
  /// Per row, and then in reverse order for the mirror images.
  const double* of_v = nullptr;
  const double* of_flipped_v = nullptr;
  std::ptrdiff_t v_stride = 0;
  /// Null without a rest. Adds that of some columns of a row to values[n * step].
  void (*add_rest)(void* context, int row, Interval columns, double* values, int step) = nullptr;
  void* context = nullptr;
  /// Padded sums down the columns of the box, of f and v^2 f between the drift and the second
  /// half. Null for a hole, whose second half is left to the job around it.
  double* drifted_density = nullptr;
  double* drifted_second = nullptr;
};

/// Finds what a kick takes out of `v_range` from each column of a block.
struct LossJob {
  int degree = 5;
  TargetBlock source;
  int rows = 0;
  const double* velocity = nullptr;
  double v_spacing = 0;
  /// From the block's first column on. The results are padded.
  const double* kick = nullptr;
  double* number = nullptr;
  double* second = nullptr;
};

}  // namespace vlasotile
