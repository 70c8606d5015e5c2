#pragma once

#include <memory>
#include <vector>

#include "halo/halo.hpp"
#include "moments/moment_sums.hpp"
#include "physics/kicks.hpp"
#include "planning/field_bound.hpp"

namespace vlasotile {

/// Applies lists of operators to a rank's tiles, and keeps the plans for them. A pass is its
/// `kicks`, `prepare`, `fit_halo`, the exchange through that halo, and then the tiles.
class Advector {
 public:
  /// Stage n drifts as lists[n % lists.size()] does, and its kick may be shorter. The arguments
  /// that are references must outlive the advector.
  Advector(const Case& setup, const std::vector<OperatorList>& lists, ParallelModes modes,
           const TileStore& tiles, MomentSums& sums, const ColumnWindow& window,
           const Resources& resources);

  /// What is the same for every tile of a pass.
  struct Pass {
    StageIndex stage = 0;
    /// The moments to sum of the new f.
    MomentSet sums = {};
    MemoryAccess access = MemoryAccess::prefetched;
  };

  [[nodiscard]] Kicks& kicks() { return kicks_; }
  /// Finds the peaks of the kicks. Allocates nothing. Throws RunError alike on every rank.
  void prepare(const Pass& pass, const OperatorList& operators, Forces& forces);
  [[nodiscard]] bool halo_covers_kicks() const;
  /// Collective. The halo, which is built anew if it does not cover the kicks. If memory is short
  /// every rank throws: a ResumableError at the start of a step, and otherwise a RunError.
  Halo& fit_halo();
  void free_halo() { halo_.reset(); }

  // All threads may call these at once, on different tiles.
  void advect_tile(Halo& halo, TileId tile, int thread);
  void advect_interior(Halo& halo, TileId tile, int thread);
  /// Also sums the tile, so its interior must be done.
  void advect_border(Halo& halo, TileId tile, int thread);

  /// Under the last plans that could be built.
  [[nodiscard]] Traffic traffic() const { return traffic_; }
  /// How often the field has outgrown the halo.
  [[nodiscard]] int rebuilds() const { return rebuilds_; }

 private:
  void advect_box(Halo& halo, TileId tile, const Box& box, const ColumnSums& sums, int thread);
  [[nodiscard]] Box interior_of(Halo& halo, TileId tile) const;
  [[nodiscard]] int target_buffer() const { return source_buffer_of(pass_.stage + 1); }

  const Case& setup_;
  ParallelModes modes_;
  const TileStore& tiles_;
  MomentSums& sums_;
  const Resources& resources_;
  AdvectionKernel kernel_;
  /// [list][species][row]
  std::vector<std::vector<std::vector<double>>> drifts_;
  Pass pass_;
  double drift_time_ = 0;
  Kicks kicks_;
  FieldBound bound_;
  std::unique_ptr<Halo> halo_;
  Traffic traffic_;
  int rebuilds_ = 0;
};

}  // namespace vlasotile
