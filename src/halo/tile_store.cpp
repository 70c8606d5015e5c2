#include "halo/tile_store.hpp"

#include <algorithm>
#include <cstring>

namespace vlasotile {
namespace {

/// Rows start on cache lines. Those a multiple of 1 KiB apart would crowd into a few cache sets.
int stride_for(int width) {
  const int stride = padded(width);
  return stride % 128 == 0 ? stride + max_lanes : stride;
}

/// Copies each row as its first and its last `Width` values, which must cover it.
template <int Width>
void copy_narrow(SourceBlock from, double* to, std::ptrdiff_t to_stride, int columns, int rows) {
  for (int row = 0; row < rows; ++row) {
    for (const int first : {0, columns - Width}) {
      std::memcpy(to + row * to_stride + first, from.first + row * from.stride + first,
                  Width * sizeof(double));
    }
  }
}

}  // namespace

TileStore::TileStore(const Layout& layout, int rank) : layout_(layout), rank_(rank) {
  std::ptrdiff_t size = 0;
  for (const TileKey tile : layout.owners.tiles_of(rank)) {
    const Box points = layout.tiling.box(tile);
    tiles_.push_back({tile, points, size, stride_for(points.x.size())});
    size += tiles_.back().stride * points.v.size();
  }
  for (Buffer& buffer : buffers_) buffer = Buffer(size);
}

double TileStore::bytes_for(const Layout& layout, int rank) {
  const AxisTiling& x = layout.tiling.x;
  double values = 0;
  for (int species = 0; species < layout.tiling.species(); ++species) {
    const Box tiles = layout.owners.tiles_of(rank, species);
    if (tiles.empty()) continue;
    const double row = (tiles.x.size() - 1.0) * stride_for(x.tile_points) +
                       stride_for(x.cells(tiles.x.hi - 1).size());
    values += row * layout.tiling.box(species, tiles).v.size();
  }
  return 2 * values * sizeof(double);
}

Box TileStore::owned(int species) const {
  const Box tiles = layout_.owners.tiles_of(rank_, species);
  return tiles.empty() ? Box{} : layout_.tiling.box(species, tiles);
}

void TileStore::read(int species, const Box& part, int buffer, std::span<double> values) const {
  const std::ptrdiff_t width = part.x.size();
  for (const int row : layout_.tiling.v[species].tiles_under(part.v)) {
    for (const int column : layout_.tiling.x.tiles_under(part.x)) {
      const TileId tile = layout_.owners.index_on_owner({species, row, column});
      const TargetBlock from = block(tile, buffer, intersect(box(tile), part));
      double* to =
          values.data() + (from.box.v.lo - part.v.lo) * width + (from.box.x.lo - part.x.lo);
      copy_rectangle({from.first, from.stride}, to, width, from.box.x.size(), from.box.v.size());
    }
  }
}

void copy_rectangle(SourceBlock from, double* to, std::ptrdiff_t to_stride, int columns, int rows) {
  // The side ghosts of a small step are a few values wide, too few to pay for a call each.
  if (columns == 1) return copy_narrow<1>(from, to, to_stride, 1, rows);
  if (columns <= 4) return copy_narrow<2>(from, to, to_stride, columns, rows);
  if (columns <= 8) return copy_narrow<4>(from, to, to_stride, columns, rows);
  for (int row = 0; row < rows; ++row) {
    std::copy_n(from.first + row * from.stride, columns, to + row * to_stride);
  }
}

}  // namespace vlasotile
