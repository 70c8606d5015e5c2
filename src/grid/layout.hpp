#pragma once

#include <array>
#include <optional>
#include <vector>

#include "grid/reach.hpp"
#include "grid/tiling.hpp"

namespace vlasotile {

/// Ranks side by side along x, in layers along v. Rank = layer * along_x + place.
struct RankGrid {
  int along_x = 1;
  int along_v = 1;
};

/// Which rank owns which tile. Of each species a rank owns a rectangle of tiles, perhaps empty.
class OwnerMap {
 public:
  /// Splits along v, and along x only once ranks outnumber tile rows.
  [[nodiscard]] static OwnerMap strips(const Tiling& tiling, int ranks);
  [[nodiscard]] static OwnerMap blocks(const Tiling& tiling, RankGrid grid);
  /// The rank grid whose busiest rank has the least to compute and receive under `reach`. Each of
  /// its columns of a species costs as much again as `column_cost` points.
  [[nodiscard]] static OwnerMap blocks(const Tiling& tiling, int ranks, const Reach& reach,
                                       double column_cost = 0);

  [[nodiscard]] int ranks() const { return ranks_; }
  /// Empty if the x cuts differ from layer to layer or from species to species.
  [[nodiscard]] std::optional<RankGrid> grid() const;
  [[nodiscard]] int owner(TileKey tile) const;
  /// The tile columns and tile rows that a rank owns of a species.
  [[nodiscard]] Box tiles_of(int rank, int species) const;
  /// All of a rank's tiles, ascending. A tile's place in this list is its index on its rank.
  [[nodiscard]] std::vector<TileKey> tiles_of(int rank) const;
  [[nodiscard]] int index_on_owner(TileKey tile) const;

 private:
  /// Tile rows are shared evenly among layers, as are ranks; a layer's ranks share its columns.
  struct Layers {
    int rows = 0;
    int count = 0;
  };

  OwnerMap(int ranks, int columns) : ranks_(ranks), columns_(columns) {}

  int ranks_;
  int columns_;
  /// Per species.
  std::vector<Layers> layers_;
};

/// How a case is cut into tiles and dealt to ranks. It does not change during a run.
struct Layout {
  Tiling tiling;
  OwnerMap owners;
  /// Points in x and in v, with "auto" resolved.
  std::array<int, 2> tile;
};

}  // namespace vlasotile
