#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "case/case.hpp"
#include "grid/layout.hpp"
#include "planning/work_shares.hpp"

namespace vlasotile::projection {

enum class Schedule : std::uint8_t { blocking, overlapped, persistent };

/// configs/richard-2018.toml with KEY=VALUE `overrides`. Throws InputError, also for a variant that
/// is not modelled.
[[nodiscard]] Case paper_case(const std::vector<std::string>& overrides);
[[nodiscard]] Schedule schedule_of(const Case& setup);

struct TileWork {
  Interval columns;
  double points = 0;
  double interior_points = 0;
  double packed_bytes = 0;
  double copied_bytes = 0;
  /// Whether the tile is in TileGroups::exposed.
  bool exposed = false;
  /// Indices into RankWork's lists; a send is named once for each parcel of this tile in it.
  std::vector<int> receives;
  std::vector<int> sends;
};

struct Transfer {
  int peer = 0;
  int tag = 0;
  double bytes = 0;
  int parcels = 0;
};

/// The sizes of one rank's plan, for a kick of under a cell.
struct RankWork {
  RankWork(const Case& setup, const Layout& layout, int rank);

  std::vector<TileWork> tiles;
  std::vector<Transfer> sends;
  std::vector<Transfer> receives;
};

/// One round of `Layer::add_up`.
struct ScanWork {
  Transfer receive;
  std::vector<Transfer> sends;
};

/// What one rank does between two stages, and hands to MPI, in a step other than the last.
struct ReductionWork {
  ReductionWork(const Case& setup, const Layout& layout, int rank, int threads);

  /// Ranks with the same `rank % groups` share an allreduce.
  int groups = 1;
  bool is_local = false;
  bool measures_diagnostics = false;
  /// The columns whose moments the rank holds, and those on which it finds kicks.
  int held_columns = 0;
  int window_columns = 0;
  WorkShares shares;
  /// The size of each allreduce.
  std::vector<double> summed_bytes;

  /// Under the spectral solver, each group's contribution to the allgather.
  std::vector<double> result_bytes;
  /// Under the local one, the halo of the charge and then the rounds of the sums along x.
  std::vector<Transfer> charge_sends;
  std::vector<Transfer> charge_receives;
  std::vector<ScanWork> scan;
};

}  // namespace vlasotile::projection
