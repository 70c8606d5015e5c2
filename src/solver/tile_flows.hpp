#pragma once

#include <optional>
#include <vector>

#include "halo/tile_store.hpp"
#include "moments/tile_sums.hpp"
#include "physics/inflow.hpp"
#include "physics/kicks.hpp"

namespace vlasotile {

/// Gives the jobs of a pass their walls, sources and sinks, and counts what each tile gains and
/// loses. A tile's count can be had again until its next pass, in case the sums' scales miss. All
/// threads may use it at once, on different tiles.
class TileFlows {
 public:
  /// The arguments must outlive it. `kicks` are those of the passes.
  TileFlows(const Case& setup, const StageSequence& stages, const TileStore& tiles,
            const Forces& forces, const Kicks& kicks, const Kernels& kernels, int threads);

  /// Completes a job of `stage`, which is valid until the thread's next. An interior job meets no
  /// wall, and leaves the second half step of the sources to the job around it.
  void attach(Advection& job, StageIndex stage, TileId tile, bool is_interior, int thread);
  /// Of the pass of `stage`, whose new f has these `sums`. Valid until the thread's next call.
  [[nodiscard]] TileFlowSums count(StageIndex stage, TileId tile, const ColumnSums& sums,
                                   int thread);

 private:
  struct alignas(cache_line_bytes) OfTile {
    PerSide<WallFlow> walls = {};
    /// With a source or a sink: `RelaxJob::drifted_density`, and then `drifted_second`.
    Buffer drifted;
  };
  struct OfSpecies {
    PerSide<std::optional<Inflow>> inflows;
    std::optional<Relaxation::Rest> rest;
    /// The start of the stage in hand.
    double time = 0;
  };
  struct alignas(cache_line_bytes) OfThread {
    std::vector<OfSpecies> species;
    WallJob walls;
    RelaxJob relaxation;
    /// Room for the four arrays of a `TileFlowSums`.
    Buffer columns;
  };

  /// Writes to `number` and `second`, unless it returns false.
  bool count_loss(StageIndex stage, TileId tile, const double* velocity, double* number,
                  double* second) const;

  const Case& setup_;
  const StageSequence& stages_;
  const TileStore& tiles_;
  const Forces& forces_;
  const Kicks& kicks_;
  const Kernels& kernels_;
  std::ptrdiff_t stride_;
  std::vector<OfTile> of_tiles_;
  std::vector<OfThread> of_threads_;
};

}  // namespace vlasotile
