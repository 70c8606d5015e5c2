#pragma once

namespace vlasotile::projection {

inline constexpr double microsecond = 1e-6;
/// Costs are stated for the paper's 64 x 64 tile, and scale with the points of other tiles.
inline constexpr double tile_points = 64 * 64;

/// The time of one part of some work between two stages, on the measured core of
/// docs/projection.md.
struct Cost {
  double microseconds = 0;
  double nanoseconds_per_column = 0;
};

/// As bench/speed/serial_costs.py measures them in the real program with 17 threads, for `unsplit`
/// with diagnostics. The merge counts the columns of every thread's partial sums.
struct SerialCosts {
  Cost merge_sums, reduce, find_charge, share_charge, solve_field, prepare_advection, diagnostics;
};
inline constexpr SerialCosts spectral_costs{.merge_sums = {0.3, 5.59},
                                            .reduce = {0.7, 0.54},
                                            .find_charge = {0.4, 3.79},
                                            .share_charge = {},
                                            .solve_field = {2.0, 11.60},
                                            .prepare_advection = {0.7, 5.31},
                                            .diagnostics = {5.5, 7.09}};
inline constexpr SerialCosts local_costs{.merge_sums = {0.4, 5.88},
                                         .reduce = {0.2, 0.40},
                                         .find_charge = {0.5, 9.24},
                                         .share_charge = {0.6, 0.45},
                                         .solve_field = {0.3, 0.08},
                                         .prepare_advection = {0.3, 8.43},
                                         .diagnostics = {5.7, 12.26}};

/// A cluster, in seconds and bytes. The defaults are the paper's KNL nodes; docs/projection.md
/// gives the source of each.
struct Machine {
  /// `nodes` and `ranks_per_node` are powers of two. Consecutive ranks share a node.
  int nodes = 1;
  int ranks_per_node = 4;
  int threads = 17;

  /// Core time to advect and sum `tile_points`.
  double tile_seconds = 0;
  double barrier_seconds = 2 * microsecond;
  /// How much longer a core takes over serial work than the measured core.
  double core_slowdown = 3;

  /// Bandwidth of each link, in each direction.
  double link_bytes_per_second = 100e9 / 8;
  double link_seconds = 0.25 * microsecond;
  /// What posting one send or one receive costs the thread that does it.
  double message_seconds = 1 * microsecond;

  [[nodiscard]] int ranks() const { return nodes * ranks_per_node; }

  // Figures of the measured core, scaled by `core_slowdown`.

  [[nodiscard]] double own_tile_seconds() const { return core_slowdown * tile_points / 155e6; }
  /// The rate at which one core copies or sums.
  [[nodiscard]] double core_bytes_per_second() const { return 10e9 / core_slowdown; }
  [[nodiscard]] double seconds_of(Cost cost, double columns) const {
    return core_slowdown * microsecond *
           (cost.microseconds + 1e-3 * cost.nanoseconds_per_column * columns);
  }
};

}  // namespace vlasotile::projection
