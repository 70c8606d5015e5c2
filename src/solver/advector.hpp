#pragma once

#include <span>
#include <vector>

#include "solver/forces.hpp"
#include "solver/halo_plans.hpp"
#include "solver/stage_halo.hpp"
#include "solver/tile_sums.hpp"

namespace vlasotile {

/// Runs the kernels on a rank's tiles, with scratch and exact sums for each thread. Every call that
/// takes a `thread` may be made by all threads at once, on different tiles.
class Advector {
 public:
  /// What is the same for every tile of a pass.
  struct Pass {
    const StageHalo& route;
    const Forces& forces;
    /// The stage's place in its step, or `kick_only`.
    int kind;
    SumLevel sums;
    MemoryAccess access = MemoryAccess::prefetched;
  };
  static constexpr int kick_only = -1;

  Advector(const Case& setup, const StageSequence& stages, const TileStore& tiles,
           const Kernels& kernels, std::span<const ExactSumScales> grids, int threads);

  /// Makes the scratch large enough for these plans' windows.
  void make_room(const HaloPlans& plans);

  void advect_tile(const Pass& pass, TileId tile, int thread);
  void advect_interior(const Pass& pass, TileId tile, int thread);
  /// Also sums the tile, so its interior must be done.
  void advect_border(const Pass& pass, TileId tile, int thread);
  void sum_tile(TileId tile, int buffer, SumLevel level, int thread);

  /// The largest |f| in the first and last rows of any tile that was summed. No thread may be at
  /// work.
  [[nodiscard]] double largest_at_edge(int species) const;
  [[nodiscard]] const Kernels& kernels() const { return kernels_; }
  /// The v of each row.
  [[nodiscard]] const double* velocities(int species) const { return velocities_[species].data(); }
  [[nodiscard]] std::span<TileSums> sums() { return sums_; }

 private:
  void advect_box(const Pass& pass, TileId tile, const Box& box, const ColumnSums& sums,
                  int thread);
  void finish_tile(TileId tile, int buffer, const ColumnSums& sums, int thread);
  [[nodiscard]] Box interior_of(const StageHalo& route, TileId tile) const;

  const Case& setup_;
  const TileStore& tiles_;
  const Kernels& kernels_;
  /// [species][row]
  std::vector<std::vector<double>> velocities_;
  /// [kind - kick_only][species][row]
  std::vector<std::vector<std::vector<double>>> drifts_;
  std::vector<TileSums> sums_;
  /// Per tile.
  std::vector<double> largest_at_edge_;
  std::vector<Buffer> scratch_;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace vlasotile
