#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "case/case.hpp"
#include "grid/layout.hpp"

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

/// What `MomentReduction` hands to MPI on one rank, in a step other than the last.
struct ReductionWork {
  ReductionWork(const Case& setup, const Layout& layout, int rank);

  /// Ranks with the same `rank % groups` share an allreduce.
  int groups = 1;
  bool has_diagnostics = false;
  /// The bytes of a thread's partial sums for each column.
  double column_bytes = 0;
  /// The size of each allreduce.
  std::vector<double> summed_bytes;
  /// Each group's contribution to the allgather.
  std::vector<double> result_bytes;
};

}  // namespace vlasotile::projection
