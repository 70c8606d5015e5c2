#include "halo/stage_halo.hpp"

namespace vlasotile {

StageHalo::StageHalo(const Plan& plan, const Reach& reach, const TileStore& tiles,
                     const HaloMemory& memory, const Communicator& ranks)
    : plan_(plan),
      reach_(reach),
      exchange_(plan, memory.sends, memory.receives, ranks),
      blocks_(tiles.count()),
      packs_(tiles.count()),
      local_copies_(tiles.count()) {
  for (TileId tile = 0; tile < tiles.count(); ++tile) {
    add_window(tile, tiles, memory);
    for (const Supply supply : plan.supplies[tile]) {
      const Parcel& parcel = plan.sends[supply.message].parcels[supply.parcel];
      packs_[tile].push_back({tiles.block(tile, memory.source_buffer, parcel.region),
                              exchange_.outgoing(supply.message) + parcel.offset});
    }
  }
}

void StageHalo::add_window(TileId tile, const TileStore& tiles, const HaloMemory& memory) {
  double* ghost = memory.ghosts.empty() ? nullptr : memory.ghosts[tile];
  std::vector<SourceBlock>& blocks = blocks_[tile];
  blocks.reserve(plan_.windows[tile].pieces.size());
  for (const Piece& piece : plan_.windows[tile].pieces) {
    if (piece.kind == Piece::Kind::zeros) {
      blocks.push_back({memory.zeros, 0});
    } else if (piece.kind == Piece::Kind::remote) {
      blocks.push_back(received(piece));
    } else {
      const TargetBlock source = tiles.block(tiles.layout().owners.index_on_owner(piece.source),
                                             memory.source_buffer, piece.region);
      if (piece.kind == Piece::Kind::own || ghost == nullptr) {
        blocks.push_back({source.first, source.stride});
        continue;
      }
      local_copies_[tile].push_back({source, ghost});
      blocks.push_back({ghost, piece.region.x.size()});
      ghost += piece.region.points();
    }
  }
}

SourceBlock StageHalo::received(const Piece& piece) const {
  const Parcel& parcel = plan_.receives[piece.message].parcels[piece.parcel];
  const std::ptrdiff_t stride = parcel.region.x.size();
  return {exchange_.incoming(piece.message) + parcel.offset +
              (piece.region.v.lo - parcel.region.v.lo) * stride +
              (piece.region.x.lo - parcel.region.x.lo),
          stride};
}

void StageHalo::run(const std::vector<Copy>& copies) {
  for (const auto& [from, to] : copies) {
    const int columns = from.box.x.size();
    copy_rectangle({from.first, from.stride}, to, columns, columns, from.box.v.size());
  }
}

void StageHalo::pack(TileId tile) {
  run(packs_[tile]);
  for (const Supply supply : plan_.supplies[tile]) exchange_.note_packed_parcel(supply.message);
}

void StageHalo::copy_local_pieces(TileId tile) const { run(local_copies_[tile]); }

WindowView StageHalo::window(TileId tile) const {
  const Window& of = plan_.windows[tile];
  return {of.x.data(), static_cast<int>(of.x.size()), of.v.data(), static_cast<int>(of.v.size()),
          blocks_[tile].data()};
}

}  // namespace vlasotile
