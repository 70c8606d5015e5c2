#pragma once

#include <cstdint>
#include <vector>

#include "base/choices.hpp"
#include "grid/layout.hpp"
#include "grid/reach.hpp"
#include "grid/tiling.hpp"

namespace vlasotile {

/// The part of a window that lies in one tile under one image, or outside the grid.
struct Piece {
  enum class Kind : std::uint8_t { own, local, remote, zeros };

  Kind kind = Kind::zeros;
  TileKey source;
  /// In the source's own indices. A mirror turns both x and v around.
  Box region;
  /// Where a remote piece arrives: indices into Plan::receives and that message's parcels.
  int message = -1;
  int parcel = -1;
};

/// The box that a tile reads in a stage, cut into pieces.
struct Window {
  std::vector<AxisPart> x;
  std::vector<AxisPart> v;
  /// pieces[v part * x.size() + x part]
  std::vector<Piece> pieces;
  /// The points that read only the tile itself; empty at large steps.
  Box interior;
  /// The messages that the window waits for, and the other tiles of this rank that it reads.
  std::vector<int> receives;
  std::vector<int> local_sources;
};

/// A rectangle of one tile that travels in a message, row by row.
struct Parcel {
  struct Reader {
    TileKey tile;
    int piece = 0;
  };

  TileKey source;
  Box region;
  /// The position of its first value within the message.
  std::int64_t offset = 0;
  std::vector<Reader> readers;
};

struct Message {
  int peer = 0;
  /// The number of this message among those between the same two ranks.
  int tag = 0;
  /// The number of this message among all that its sender sends.
  int send_order = 0;
  std::int64_t values = 0;
  std::vector<Parcel> parcels;
};

/// What a tile supplies to other ranks: indices into Plan::sends and that message's parcels.
struct Supply {
  int message = 0;
  int parcel = 0;
};

/// Every piece and message of a stage for one rank; immutable data.
struct Plan {
  /// Per tile of the rank.
  std::vector<Window> windows;
  std::vector<std::vector<Supply>> supplies;
  /// Grouped by source tile.
  std::vector<Message> sends;
  std::vector<Message> receives;
};

/// A pure function, whose cost grows with the tiles of `rank` and not with those of the grid.
[[nodiscard]] Plan make_plan(const Tiling& tiling, const OwnerMap& owners, const Reach& reach,
                             Messages grouping, int rank);

[[nodiscard]] std::int64_t total_values(const std::vector<Message>& messages);
/// The values of a window's local pieces: the size of its ghost buffer where they are copied.
[[nodiscard]] std::int64_t local_values(const Window& window);

}  // namespace vlasotile
