#pragma once

#include <compare>
#include <vector>

#include "grid/box.hpp"

namespace vlasotile {

/// The column, or the row, of which `cell` is a periodic image.
[[nodiscard]] constexpr int column_of(int cell, int points) {
  return (cell % points + points) % points;
}

/// The part of an interval that lies in one tile under one periodic image, or off the axis.
struct AxisPart {
  static constexpr int outside = -1;

  Interval cells;
  int tile = outside;
  /// The same cells with whole periods taken out.
  Interval source;
};

/// The size of a window, and the most parts into which tile edges cut it along x.
struct WindowExtent {
  int columns = 0;
  int rows = 0;
  int x_parts = 0;
};

/// An axis cut into tiles of equal size; the last may be smaller.
struct AxisTiling {
  int points = 1;
  int tile_points = 1;
  bool periodic = true;

  [[nodiscard]] int tiles() const { return (points - 1) / tile_points + 1; }
  [[nodiscard]] Interval cells(Interval tile_range) const {
    return {std::min(tile_range.lo * tile_points, points),
            std::min(tile_range.hi * tile_points, points)};
  }
  [[nodiscard]] Interval cells(int tile) const { return cells({tile, tile + 1}); }

  /// Cuts any interval, however far it extends past the axis, at every tile edge.
  [[nodiscard]] std::vector<AxisPart> split(Interval interval) const;
  /// The distinct tiles that `interval` touches, ascending.
  [[nodiscard]] std::vector<int> tiles_under(Interval interval) const;
};

/// Names a tile on any rank.
struct TileKey {
  int species = 0;
  int row = 0;
  int column = 0;

  friend constexpr auto operator<=>(const TileKey&, const TileKey&) = default;
};

/// The fixed partition of every species' grid.
struct Tiling {
  AxisTiling x;
  /// Per species.
  std::vector<AxisTiling> v;

  [[nodiscard]] int species() const { return static_cast<int>(v.size()); }
  [[nodiscard]] Box box(TileKey tile) const {
    return {x.cells(tile.column), v[tile.species].cells(tile.row)};
  }
  /// The points of a box of tile columns and rows.
  [[nodiscard]] Box box(int species, const Box& tiles) const {
    return {x.cells(tiles.x), v[species].cells(tiles.v)};
  }
};

}  // namespace vlasotile
