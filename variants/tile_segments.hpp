#pragma once

#include <span>
#include <vector>

#include "base/choices.hpp"
#include "base/types.hpp"
#include "grid/tiling.hpp"

namespace vlasotile {

/// A rank's tiles, cut along a Hilbert curve. `halving` gives each segment half of the remaining
/// tiles, and the last segment all that remain.
class TileSegments {
 public:
  /// `keys` is per tile.
  TileSegments(std::span<const TileKey> keys, int count, Segments cut);

  [[nodiscard]] int count() const { return static_cast<int>(starts_.size()) - 1; }
  /// In the curve's order.
  [[nodiscard]] std::span<const TileId> tiles_of(int segment) const {
    return std::span(order_).subspan(starts_[segment], starts_[segment + 1] - starts_[segment]);
  }
  /// Whether the tile shares a side with a tile of another segment.
  [[nodiscard]] bool is_on_edge(TileId tile) const { return on_edge_[tile] != 0; }

 private:
  void mark_edges(std::span<const TileKey> keys);

  std::vector<TileId> order_;
  std::vector<int> starts_;
  std::vector<char> on_edge_;
};

}  // namespace vlasotile
