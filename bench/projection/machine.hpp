#pragma once

namespace vlasotile::projection {

inline constexpr double microsecond = 1e-6;
/// Costs are stated for the paper's 64 x 64 tile, and scale with the points of other tiles.
inline constexpr double tile_points = 64 * 64;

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
  /// How much longer a core takes over serial work than the core of docs/performance.md.
  double core_slowdown = 3;

  /// Bandwidth of each link, in each direction.
  double link_bytes_per_second = 100e9 / 8;
  double link_seconds = 0.25 * microsecond;
  /// What posting one send or one receive costs the thread that does it.
  double message_seconds = 1 * microsecond;

  [[nodiscard]] int ranks() const { return nodes * ranks_per_node; }

  // Figures measured on the core of docs/performance.md, and scaled by `core_slowdown`.

  [[nodiscard]] double own_tile_seconds() const { return core_slowdown * tile_points / 155e6; }
  /// The rate at which one core copies or sums.
  [[nodiscard]] double core_bytes_per_second() const { return 10e9 / core_slowdown; }
  [[nodiscard]] double field_seconds(int columns) const {
    return core_slowdown * 190 * microsecond * columns / 8192;
  }
  [[nodiscard]] double diagnostics_seconds(int columns) const {
    return core_slowdown * 55 * microsecond * columns / 8192;
  }
};

}  // namespace vlasotile::projection
