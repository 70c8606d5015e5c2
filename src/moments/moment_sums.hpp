#pragma once

#include <functional>
#include <span>
#include <vector>

#include "comm/resources.hpp"
#include "halo/tile_store.hpp"
#include "moments/moment_reduction.hpp"

namespace vlasotile {

/// The exact sums of f on one rank, from a tile's columns to the moments. No bit of a result
/// depends on the ranks or threads. Calls that take a `thread` or a `Part` may be made by all
/// threads at once, on different tiles or parts; the others need all threads to be done.
class MomentSums {
 public:
  /// Collective. Sums the f in `buffer` for the `most` moments that will ever be wanted, but for
  /// the flows. `tiles` and `resources` must outlive it.
  MomentSums(PhaseSpace axes, std::span<const double> largest_initial_values, Reduction mode,
             FieldSolver solver, const TileStore& tiles, int buffer, MomentSet most,
             const Resources& resources);

  /// Empty column sums, which a kernel fills before they go to `finish_tile`.
  [[nodiscard]] ColumnSums start_tile(TileId tile, MomentSet wanted, int thread);
  void finish_tile(TileId tile, int buffer, const ColumnSums& sums, int thread);
  /// After `finish_tile`, if the flows are wanted.
  void add_flows(TileId tile, const TileFlowSums& flows, int thread) {
    of_threads_[thread].add_flows(tiles_.key(tile).species, tiles_.box(tile), flows);
  }

  /// Begins a reduction, which `reduction` carries on, with the sums of this rank's tiles.
  void merge(MomentSet wanted, Part part) { reduction_.merge(of_threads_, round_, wanted, part); }
  /// Once all parts are merged. Tiles then add to new sums.
  void end_round() { ++round_; }
  [[nodiscard]] MomentReduction& reduction() { return reduction_; }
  /// Gives the flows of a tile's last pass, from the sums of its new f.
  using FindFlows = std::function<TileFlowSums(TileId, const ColumnSums&, int thread)>;
  /// Collective. After the scales have missed, sums `buffer` on new scales until the ranks accept
  /// them.
  void sum_again(int buffer, MomentSet wanted, const FindFlows& find_flows = {});
  /// Collective. Each species' profiles of the f in `buffer`.
  [[nodiscard]] std::vector<SpeciesProfiles> profiles(int buffer);
  /// Adds a tile to the sums of its columns and rows, and returns its largest |f|.
  using SumTile = std::function<double(TileId, const ColumnSums&, const RowSums&, int thread)>;
  /// Collective. The same for an f that is not stored.
  [[nodiscard]] std::vector<SpeciesProfiles> profiles(const SumTile& sum_tile);
  /// Collective. An array on the whole x axis, from each rank's array on the columns that it holds.
  [[nodiscard]] std::vector<double> on_whole_axis(std::span<const double> held);

  /// Per species. The span stays valid, and each reduction updates it.
  [[nodiscard]] std::span<const SpeciesMoments> moments() const { return reduction_.moments(); }
  [[nodiscard]] double largest_initial_value(int species) const {
    return election_.largest_initial_value(species);
  }
  /// The largest |f| that this rank has summed in a species' first and last rows.
  [[nodiscard]] double largest_at_edge(int species) const;

 private:
  /// Sums every tile and reduces.
  Agreement sum_buffer(int buffer, MomentSet wanted, const FindFlows& find_flows);

  PhaseSpace axes_;
  const TileStore& tiles_;
  const Resources& resources_;
  ScaleElection election_;
  MomentReduction reduction_;
  /// [species][row]
  std::vector<std::vector<double>> velocities_;
  std::vector<TileSums> of_threads_;
  SumRound round_ = 0;
  /// Per tile.
  std::vector<double> largest_at_edge_;
};

}  // namespace vlasotile
