#include "grid/layout.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "base/interval.hpp"

namespace vlasotile {
namespace {

/// What receiving a point costs, in points computed.
constexpr double receive_cost = 2;

/// Points computed, plus points received and columns owned at their costs, by one rank in one
/// stage.
double load_of(int rank, const OwnerMap& owners, const Tiling& tiling, const Reach& reach,
               double column_cost) {
  double load = 0;
  for (int species = 0; species < tiling.species(); ++species) {
    const Box tiles = owners.tiles_of(rank, species);
    if (tiles.empty()) continue;
    const Box owned = tiling.box(species, tiles);
    double received = 0;
    if (owned.x.size() < tiling.x.points) {
      for (int row = tiles.v.lo; row < tiles.v.hi; ++row) {
        const Interval read = grow(owned.x, reach.offsets(species, row).x);
        const int foreign = read.size() - intersect(read, owned.x).size();
        received += static_cast<double>(foreign) * tiling.v[species].cells(row).size();
      }
    }
    if (owned.v.size() < tiling.v[species].points) {
      const Interval read = grow(owned.v, reach.offsets(species, tiles.v.lo).v);
      received += static_cast<double>(read.size() - owned.v.size()) * owned.x.size();
    }
    load += static_cast<double>(owned.points()) + receive_cost * received +
            column_cost * owned.x.size();
  }
  return load;
}

}  // namespace

OwnerMap OwnerMap::strips(const Tiling& tiling, int ranks) {
  OwnerMap map(ranks, tiling.x.tiles());
  for (const AxisTiling& v : tiling.v)
    map.layers_.push_back({v.tiles(), std::min(ranks, v.tiles())});
  return map;
}

OwnerMap OwnerMap::blocks(const Tiling& tiling, RankGrid grid) {
  OwnerMap map(grid.along_x * grid.along_v, tiling.x.tiles());
  for (const AxisTiling& v : tiling.v) map.layers_.push_back({v.tiles(), grid.along_v});
  return map;
}

OwnerMap OwnerMap::blocks(const Tiling& tiling, int ranks, const Reach& reach, double column_cost) {
  RankGrid best;
  double least_load = std::numeric_limits<double>::infinity();
  for (int along_x = 1; along_x <= ranks; ++along_x) {
    if (ranks % along_x != 0) continue;
    const RankGrid grid{along_x, ranks / along_x};
    const OwnerMap candidate = blocks(tiling, grid);
    double load = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      load = std::max(load, load_of(rank, candidate, tiling, reach, column_cost));
    }
    if (load < least_load) {
      least_load = load;
      best = grid;
    }
  }
  return blocks(tiling, best);
}

std::optional<RankGrid> OwnerMap::grid() const {
  const int count = layers_.front().count;
  const bool shared = std::ranges::all_of(layers_, [&](Layers of) { return of.count == count; });
  if (!shared || ranks_ % count != 0) return std::nullopt;
  return RankGrid{ranks_ / count, count};
}

int OwnerMap::owner(TileKey tile) const {
  const Layers& layers = layers_[tile.species];
  const int layer = holder_of(tile.row, layers.rows, layers.count);
  const Interval layer_ranks = share_of(layer, ranks_, layers.count);
  return layer_ranks.lo + holder_of(tile.column, columns_, layer_ranks.size());
}

Box OwnerMap::tiles_of(int rank, int species) const {
  const Layers& layers = layers_[species];
  const int layer = holder_of(rank, ranks_, layers.count);
  const Interval layer_ranks = share_of(layer, ranks_, layers.count);
  return {share_of(rank - layer_ranks.lo, columns_, layer_ranks.size()),
          share_of(layer, layers.rows, layers.count)};
}

std::vector<TileKey> OwnerMap::tiles_of(int rank) const {
  std::vector<TileKey> keys;
  for (int species = 0; species < std::ssize(layers_); ++species) {
    const Box tiles = tiles_of(rank, species);
    for (int row = tiles.v.lo; row < tiles.v.hi; ++row) {
      for (int column = tiles.x.lo; column < tiles.x.hi; ++column) {
        keys.push_back({species, row, column});
      }
    }
  }
  return keys;
}

int OwnerMap::index_on_owner(TileKey tile) const {
  const int rank = owner(tile);
  std::int64_t before = 0;
  for (int species = 0; species < tile.species; ++species) {
    before += tiles_of(rank, species).points();
  }
  const Box tiles = tiles_of(rank, tile.species);
  return static_cast<int>(before) + (tile.row - tiles.v.lo) * tiles.x.size() +
         (tile.column - tiles.x.lo);
}

}  // namespace vlasotile
