#include "variants/tile_segments.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/interval.hpp"

namespace vlasotile {
namespace {

/// How far along the Hilbert curve of a square of side 2^26 a cell lies.
std::int64_t hilbert_distance(int x, int y) {
  std::int64_t distance = 0;
  for (int half = 1 << 25; half > 0; half /= 2) {
    const bool right = x >= half;
    const bool up = y >= half;
    x %= half;
    y %= half;
    const int quadrant = right ? 3 - static_cast<int>(up) : static_cast<int>(up);
    distance = 4 * distance + quadrant;
    // The first and last quadrants hold the curve mirrored in a diagonal.
    if (quadrant == 0) std::swap(x, y);
    if (quadrant == 3) std::tie(x, y) = std::pair(half - 1 - y, half - 1 - x);
  }
  return distance;
}

std::vector<TileId> along_curve(std::span<const TileKey> keys) {
  std::vector<std::pair<int, std::int64_t>> distances;
  TileKey corner{-1, 0, 0};
  for (const TileKey key : keys) {
    if (key.species != corner.species) corner = key;
    distances.emplace_back(key.species,
                           hilbert_distance(key.column - corner.column, key.row - corner.row));
  }
  std::vector<TileId> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](TileId tile) { return distances[tile]; });
  return order;
}

}  // namespace

TileSegments::TileSegments(std::span<const TileKey> keys, int count, Segments cut)
    : order_(along_curve(keys)), starts_{0}, on_edge_(keys.size()) {
  const int tiles = static_cast<int>(keys.size());
  for (int segment = 1; segment < count; ++segment) {
    starts_.push_back(cut == Segments::balanced ? share_of(segment, tiles, count).lo
                                                : (starts_.back() + tiles + 1) / 2);
  }
  starts_.push_back(tiles);
  mark_edges(keys);
}

void TileSegments::mark_edges(std::span<const TileKey> keys) {
  std::map<std::tuple<int, int, int>, int> segment_at;
  for (int segment = 0; segment < count(); ++segment) {
    for (const TileId tile : tiles_of(segment)) {
      segment_at[{keys[tile].species, keys[tile].row, keys[tile].column}] = segment;
    }
  }
  for (std::size_t tile = 0; tile < keys.size(); ++tile) {
    const auto [species, row, column] = keys[tile];
    for (const auto& [rows, columns] : {std::pair(0, 1), {0, -1}, {1, 0}, {-1, 0}}) {
      const auto beside = segment_at.find({species, row + rows, column + columns});
      if (beside != segment_at.end() && beside->second != segment_at.at({species, row, column})) {
        on_edge_[tile] = 1;
      }
    }
  }
}

}  // namespace vlasotile
