#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "base/types.hpp"
#include "grid/layout.hpp"
#include "kernels/kernels.hpp"

namespace vlasotile {

/// The two buffers of every tile of one rank.
class TileStore {
 public:
  TileStore(const Layout& layout, int rank);

  /// The bytes that the constructor would allocate, found without a loop over tiles.
  [[nodiscard]] static double bytes_for(const Layout& layout, int rank);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] int count() const { return static_cast<int>(tiles_.size()); }
  [[nodiscard]] std::vector<TileKey> keys() const { return layout_.owners.tiles_of(rank_); }
  [[nodiscard]] TileKey key(TileId tile) const { return tiles_[tile].key; }
  [[nodiscard]] const Box& box(TileId tile) const { return tiles_[tile].box; }

  /// Where `part` of a tile lies in one of the buffers.
  [[nodiscard]] TargetBlock block(TileId tile, int buffer, const Box& part) const {
    const Tile& of = tiles_[tile];
    return {part,
            buffers_[buffer].data() + of.start + (part.v.lo - of.box.v.lo) * of.stride +
                (part.x.lo - of.box.x.lo),
            of.stride};
  }
  [[nodiscard]] TargetBlock block(TileId tile, int buffer) const {
    return block(tile, buffer, box(tile));
  }

  /// The points of a species that this rank owns.
  [[nodiscard]] Box owned(int species) const;
  /// Copies a part of `owned(species)` into a dense array.
  void read(int species, const Box& part, int buffer, std::span<double> values) const;

 private:
  struct Tile {
    TileKey key;
    Box box;
    std::ptrdiff_t start;
    std::ptrdiff_t stride;
  };

  const Layout& layout_;
  int rank_;
  std::vector<Tile> tiles_;
  std::array<Buffer, 2> buffers_;
};

/// Copies a rectangle of `columns` by `rows` values. It has a column at least.
void copy_rectangle(SourceBlock from, double* to, std::ptrdiff_t to_stride, int columns, int rows);

}  // namespace vlasotile
