#pragma once

#include <span>
#include <vector>

#include "comm/exchange.hpp"
#include "grid/plan.hpp"
#include "halo/ghost_copies.hpp"
#include "halo/tile_store.hpp"
#include "kernels/kernels.hpp"

namespace vlasotile {

/// The buffers that one stage's pieces pass through.
struct HaloMemory {
  /// The tile buffer that the stage reads.
  int source_buffer = 0;
  double* sends = nullptr;
  double* receives = nullptr;
  /// Each tile's ghost buffer for local pieces; empty where those are read in place.
  std::span<double* const> ghosts;
  /// Zeros, as many as the widest piece has columns.
  const double* zeros = nullptr;
};

/// A plan bound to memory: how each piece gets from its tile to the window that reads it.
class StageHalo {
 public:
  StageHalo(const Plan& plan, const Reach& reach, const TileStore& tiles, const HaloMemory& memory,
            const Communicator& ranks);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Reach& reach() const { return reach_; }
  [[nodiscard]] Exchange& exchange() { return exchange_; }

  /// Copies what a tile supplies to other ranks into the send buffer.
  void pack(TileId tile);
  /// Empty if the tile's local pieces are read in place.
  [[nodiscard]] GhostCopies& ghost_copies(TileId tile) { return ghost_copies_[tile]; }
  [[nodiscard]] WindowView window(TileId tile) const;

 private:
  struct Copy {
    TargetBlock from;
    double* to;
  };

  void add_window(TileId tile, const TileStore& tiles, const HaloMemory& memory);
  [[nodiscard]] SourceBlock received(const Piece& piece) const;

  const Plan& plan_;
  const Reach& reach_;
  Exchange exchange_;
  /// Per tile.
  std::vector<std::vector<SourceBlock>> blocks_;
  std::vector<std::vector<Copy>> packs_;
  std::vector<GhostCopies> ghost_copies_;
};

}  // namespace vlasotile
