#pragma once

#include <array>
#include <deque>
#include <vector>

#include "solver/halo_plans.hpp"
#include "solver/stage_halo.hpp"
#include "solver/stages.hpp"
#include "solver/tile_groups.hpp"

namespace vlasotile {

/// The ghost and message buffers of one rank, with a route through them for every stage.
///
/// Message buffers alternate as the tiles' do, so a stage may be packed, sent and received while
/// the one before is still being advected.
class Halo {
 public:
  Halo(HaloPlans plans, const Layout& layout, const TileStore& tiles, const Communicator& ranks);

  [[nodiscard]] const HaloPlans& plans() const { return plans_; }
  [[nodiscard]] StageHalo& route(StageIndex stage) { return routes_[stage % std::ssize(routes_)]; }
  [[nodiscard]] const TileGroups& groups(StageIndex stage) const {
    return groups_[stage % std::ssize(groups_)];
  }

  /// Per message of the next stage, whether a schedule has seen this stage send it.
  [[nodiscard]] std::span<char> sends_seen(StageIndex stage) {
    return sends_seen_[stage % std::ssize(sends_seen_)];
  }

 private:
  HaloPlans plans_;
  std::array<Buffer, 2> sends_;
  std::array<Buffer, 2> receives_;
  Buffer ghosts_;
  std::vector<double> zeros_;
  std::deque<StageHalo> routes_;
  std::vector<TileGroups> groups_;
  std::vector<std::vector<char>> sends_seen_;
};

}  // namespace vlasotile
