#include "grid/plan.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace vlasotile {
namespace {

struct Geometry {
  const Tiling& tiling;
  const OwnerMap& owners;
  const Reach& reach;
};

void sort_distinct(std::vector<int>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// The rows at -v.
Interval flipped(Interval rows, const AxisTiling& v) {
  return {v.points - rows.hi, v.points - rows.lo};
}

/// Cuts `rows` so that each part lies in one tile, and so do its rows at -v.
std::vector<AxisPart> split_for_mirror(Interval rows, const AxisTiling& v) {
  std::vector<AxisPart> parts;
  for (const AxisPart& whole : v.split(rows)) {
    const std::vector<AxisPart> images = v.split(flipped(whole.source, v));
    // NOLINTNEXTLINE(modernize-loop-convert): clang before 16 cannot compile libstdc++'s views.
    for (auto image = images.rbegin(); image != images.rend(); ++image) {
      const Interval source = flipped(image->cells, v);
      parts.push_back({shift(source, whole.cells.lo - whole.source.lo), whole.tile, source});
    }
  }
  return parts;
}

Piece piece_of(const Geometry& geometry, TileKey reader, const AxisPart& x, const AxisPart& v) {
  const AxisTiling& rows = geometry.tiling.v[reader.species];
  Piece piece;
  piece.region = {x.source, v.source};
  if (x.tile == AxisPart::outside || v.tile == AxisPart::outside) return piece;
  if (x.mirrored) piece.region.v = flipped(v.source, rows);
  piece.source = {reader.species, piece.region.v.lo / rows.tile_points, x.tile};
  if (piece.source == reader && piece.region == Box{x.cells, v.cells}) {
    piece.kind = Piece::Kind::own;
  } else if (geometry.owners.owner(piece.source) == geometry.owners.owner(reader)) {
    piece.kind = Piece::Kind::local;
  } else {
    piece.kind = Piece::Kind::remote;
  }
  return piece;
}

Window window_of(const Geometry& geometry, TileKey tile) {
  const Box own = geometry.tiling.box(tile);
  const Box offsets = geometry.reach.offsets(tile.species, tile.row);
  const AxisTiling columns = geometry.tiling.x_of(tile.species);
  const AxisTiling& rows = geometry.tiling.v[tile.species];
  Box read = grow(own, offsets);

  Window window;
  window.interior = intersect(own, shrink(own, offsets));
  for (const int side : both_sides) {
    if (!columns.is_open(side)) continue;
    const Interval near = read_at_wall(own.x, side * columns.points, geometry.reach.stencil);
    if (near.empty()) continue;
    read.x = hull(read.x, near);
    window.interior.x =
        intersect(window.interior.x,
                  side == left_side ? Interval{near.hi, own.x.hi} : Interval{own.x.lo, near.lo});
  }
  window.x = columns.split(read.x);
  window.v = std::ranges::any_of(window.x, &AxisPart::mirrored) ? split_for_mirror(read.v, rows)
                                                                : rows.split(read.v);
  window.pieces.reserve(window.x.size() * window.v.size());
  for (const AxisPart& v : window.v) {
    for (const AxisPart& x : window.x) window.pieces.push_back(piece_of(geometry, tile, x, v));
  }
  return window;
}

/// The columns of tiles that may read the `owned` columns or an image of them, under `offsets`.
std::vector<int> reading_columns(const Geometry& geometry, const AxisTiling& x, Interval owned,
                                 Interval offsets) {
  std::vector<int> tiles = x.tiles_under(grow(owned, mirror(offsets)));
  if (x.periodic) return tiles;
  // A cell reads the mirror image of a column if its own image is as far the other way.
  const int margin = wall_margin_of(geometry.reach.stencil);
  for (const Interval cells :
       {grow(owned, offsets), Interval{0, margin}, Interval{x.points - margin, x.points}}) {
    for (const int tile : x.tiles_under(cells)) tiles.push_back(tile);
  }
  sort_distinct(tiles);
  return tiles;
}

/// The tiles of other ranks whose windows may touch a tile of `rank`, ascending.
std::vector<TileKey> remote_readers(const Geometry& geometry, int rank) {
  const Tiling& tiling = geometry.tiling;
  std::vector<TileKey> readers;
  for (int species = 0; species < tiling.species(); ++species) {
    const Box owned = tiling.box(species, geometry.owners.tiles_of(rank, species));
    if (owned.empty()) continue;
    const AxisTiling x = tiling.x_of(species);
    const AxisTiling& v = tiling.v[species];
    const Interval to_readers = mirror(geometry.reach.offsets(species, 0).v);
    std::vector<int> rows = v.tiles_under(grow(owned.v, to_readers));
    if (x.mirrors[left_side] || x.mirrors[right_side]) {
      for (const int row : v.tiles_under(grow(flipped(owned.v, v), to_readers)))
        rows.push_back(row);
      sort_distinct(rows);
    }
    for (const int row : rows) {
      const Interval offsets = geometry.reach.offsets(species, row).x;
      for (const int column : reading_columns(geometry, x, owned.x, offsets)) {
        const TileKey reader{species, row, column};
        if (geometry.owners.owner(reader) != rank) readers.push_back(reader);
      }
    }
  }
  return readers;
}

/// One parcel for each piece that `rank` supplies, grouped by source tile.
std::vector<Parcel> supplied_pieces(const Geometry& geometry, int rank) {
  std::vector<Parcel> parcels;
  for (const TileKey reader : remote_readers(geometry, rank)) {
    const std::vector<Piece> pieces = window_of(geometry, reader).pieces;
    for (int index = 0; index < std::ssize(pieces); ++index) {
      const Piece& piece = pieces[index];
      if (piece.kind == Piece::Kind::remote && geometry.owners.owner(piece.source) == rank) {
        parcels.push_back({piece.source, piece.region, 0, {{reader, index}}});
      }
    }
  }
  std::ranges::sort(parcels, {}, [](const Parcel& parcel) {
    return std::tie(parcel.source, parcel.readers.front().tile, parcel.readers.front().piece);
  });
  return parcels;
}

/// Appends `parcel`, first absorbing each earlier parcel of the same tile with which it makes a
/// rectangle no larger than the two. So a region that several windows overlap travels once.
void add_merged(std::vector<Parcel>& parcels, Parcel parcel) {
  auto other = parcels.rbegin();
  while (other != parcels.rend() && other->source == parcel.source) {
    const Box both = hull(parcel.region, other->region);
    if (both.points() > parcel.region.points() + other->region.points()) {
      ++other;
      continue;
    }
    parcel.region = both;
    parcel.readers.insert(parcel.readers.end(), other->readers.begin(), other->readers.end());
    parcels.erase(std::next(other).base());
    other = parcels.rbegin();
  }
  parcels.push_back(std::move(parcel));
}

std::vector<Message> sends_of(const Geometry& geometry, Messages grouping, int rank) {
  std::vector<Message> sends;
  std::map<int, std::vector<int>> sends_to;
  for (Parcel& parcel : supplied_pieces(geometry, rank)) {
    const int peer = geometry.owners.owner(parcel.readers.front().tile);
    std::vector<int>& earlier = sends_to[peer];
    if (earlier.empty() || grouping == Messages::per_piece) {
      const int order = static_cast<int>(sends.size());
      sends.push_back({peer, static_cast<int>(earlier.size()), order, 0, {}});
      earlier.push_back(order);
    }
    add_merged(sends[earlier.back()].parcels, std::move(parcel));
  }
  for (Message& message : sends) {
    for (Parcel& parcel : message.parcels) {
      parcel.offset = message.values;
      message.values += parcel.region.points();
    }
  }
  return sends;
}

/// Reads the receives off each peer's sends, so the two ends agree by construction.
std::vector<Message> receives_of(const Geometry& geometry, Messages grouping, int rank,
                                 const std::vector<Window>& windows) {
  std::set<int> peers;
  for (const Window& window : windows) {
    for (const Piece& piece : window.pieces) {
      if (piece.kind == Piece::Kind::remote) peers.insert(geometry.owners.owner(piece.source));
    }
  }
  std::vector<Message> receives;
  for (const int peer : peers) {
    for (Message& message : sends_of(geometry, grouping, peer)) {
      if (message.peer != rank) continue;
      message.peer = peer;
      receives.push_back(std::move(message));
    }
  }
  return receives;
}

void link_receives_to_windows(const OwnerMap& owners, Plan& plan) {
  for (int message = 0; message < std::ssize(plan.receives); ++message) {
    const std::vector<Parcel>& parcels = plan.receives[message].parcels;
    for (int parcel = 0; parcel < std::ssize(parcels); ++parcel) {
      for (const Parcel::Reader& reader : parcels[parcel].readers) {
        Window& window = plan.windows[owners.index_on_owner(reader.tile)];
        window.pieces[reader.piece].message = message;
        window.pieces[reader.piece].parcel = parcel;
        window.receives.push_back(message);
      }
    }
  }
  for (Window& window : plan.windows) sort_distinct(window.receives);
}

void link_sends_to_tiles(const OwnerMap& owners, Plan& plan) {
  plan.supplies.resize(plan.windows.size());
  for (int message = 0; message < std::ssize(plan.sends); ++message) {
    const std::vector<Parcel>& parcels = plan.sends[message].parcels;
    for (int parcel = 0; parcel < std::ssize(parcels); ++parcel) {
      plan.supplies[owners.index_on_owner(parcels[parcel].source)].push_back({message, parcel});
    }
  }
}

std::vector<int> local_sources_of(const OwnerMap& owners, TileKey tile, const Window& window) {
  std::vector<int> sources;
  for (const Piece& piece : window.pieces) {
    if (piece.kind == Piece::Kind::local && piece.source != tile) {
      sources.push_back(owners.index_on_owner(piece.source));
    }
  }
  sort_distinct(sources);
  return sources;
}

}  // namespace

Plan make_plan(const Tiling& tiling, const OwnerMap& owners, const Reach& reach, Messages grouping,
               int rank) {
  const Geometry geometry{tiling, owners, reach};
  Plan plan;
  for (const TileKey tile : owners.tiles_of(rank)) {
    Window& window = plan.windows.emplace_back(window_of(geometry, tile));
    window.local_sources = local_sources_of(owners, tile, window);
  }
  plan.sends = sends_of(geometry, grouping, rank);
  plan.receives = receives_of(geometry, grouping, rank, plan.windows);
  link_receives_to_windows(owners, plan);
  link_sends_to_tiles(owners, plan);
  return plan;
}

std::int64_t total_values(const std::vector<Message>& messages) {
  std::int64_t values = 0;
  for (const Message& message : messages) values += message.values;
  return values;
}

std::int64_t local_values(const Window& window) {
  std::int64_t values = 0;
  for (const Piece& piece : window.pieces) {
    if (piece.kind == Piece::Kind::local) values += piece.region.points();
  }
  return values;
}

}  // namespace vlasotile
