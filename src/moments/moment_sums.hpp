#pragma once

#include <span>
#include <vector>

#include "comm/resources.hpp"
#include "halo/tile_store.hpp"
#include "moments/moment_reduction.hpp"

namespace vlasotile {

/// The exact sums of f on one rank, from a tile's columns to the moments on all ranks. No bit of a
/// result depends on the ranks or threads. Calls that take a `thread` may be made by all threads at
/// once, on different tiles; the others need all threads to be done.
class MomentSums {
 public:
  /// Collective. Sums the `wanted` moments of the f in `buffer`. `tiles` and `resources` must
  /// outlive it.
  MomentSums(PhaseSpace axes, std::span<const double> largest_initial_values, Reduction mode,
             const TileStore& tiles, int buffer, MomentSet wanted, const Resources& resources);

  /// Empty column sums, which a kernel fills before they go to `finish_tile`.
  [[nodiscard]] ColumnSums start_tile(TileId tile, MomentSet wanted, int thread);
  void finish_tile(TileId tile, int buffer, const ColumnSums& sums, int thread);
  /// Sums a tile that was written without its sums.
  void add_tile(TileId tile, int buffer, MomentSet wanted, int thread);

  /// Collective. Turns the sums of all ranks' tiles into `moments`.
  Agreement reduce(MomentSet wanted, bool wants_to_stop);
  /// Collective. After the scales have missed, sums `buffer` on new scales until the ranks accept
  /// them.
  void sum_again(int buffer, MomentSet wanted);
  /// Collective. Each species' profiles of the f in `buffer`.
  [[nodiscard]] std::vector<SpeciesProfiles> profiles(int buffer);

  /// Per species. The span stays valid, and each reduction updates it.
  [[nodiscard]] std::span<const SpeciesMoments> moments() const { return reduction_.moments(); }
  [[nodiscard]] double largest_initial_value(int species) const {
    return election_.largest_initial_value(species);
  }
  /// The largest |f| that this rank has summed in a species' first and last rows.
  [[nodiscard]] double largest_at_edge(int species) const;

 private:
  /// Sums every tile and reduces.
  Agreement sum_buffer(int buffer, MomentSet wanted);

  PhaseSpace axes_;
  const TileStore& tiles_;
  const Resources& resources_;
  ScaleElection election_;
  MomentReduction reduction_;
  /// [species][row]
  std::vector<std::vector<double>> velocities_;
  std::vector<TileSums> of_threads_;
  /// Per tile.
  std::vector<double> largest_at_edge_;
};

}  // namespace vlasotile
