#include "planning/work_shares.hpp"

#include <algorithm>

#include "moments/packet_layout.hpp"

namespace vlasotile {
namespace {

/// The passes over this many columns take about as long as the barriers that sharing them adds. The
/// exact sums of the local solver make a column several times dearer.
constexpr double least_shared_columns(FieldSolver solver) {
  return solver == FieldSolver::local ? 256 : 1024;
}
constexpr double least_merged_columns = 2048;
/// The diagnostics of fewer take less than a tile, which another thread can make up for.
constexpr double least_diagnosed_columns = 1024;
/// A formula costs a column several times what a sum does.
constexpr double least_shared_drive_columns = 512;
constexpr int narrowest_part = 16;

}  // namespace

WorkShares work_shares(const Case& setup, const Layout& layout, int rank, int threads) {
  const PacketLayout packets(layout, setup.parallel.modes.reduction, setup.field.solver, rank);
  // The primary thread is left to the messages and the FFTs, if the others can spare it.
  const int helpers = threads > 3 ? threads - 1 : threads;
  const auto parts_of = [&](Interval columns) {
    return std::clamp(columns.size() / narrowest_part, 1, helpers);
  };
  const Interval held = packets.held_columns();
  const auto species = static_cast<int>(setup.species.size());
  const bool shares_field =
      static_cast<double>(held.size()) * species >= least_shared_columns(setup.field.solver);

  // Each thread has sums on the columns of its tiles.
  double summed_columns = 0;
  for (int of = 0; of < species; ++of) {
    const Box tiles = layout.owners.tiles_of(rank, of);
    summed_columns += static_cast<double>(layout.tiling.x.cells(tiles.x).size()) *
                      std::min(tiles.v.size(), threads);
  }

  WorkShares shares;
  if (shares_field || summed_columns >= least_merged_columns) {
    shares.merge = parts_of(packets.groups().own_columns());
  }
  if (shares_field) shares.kicks = parts_of(held);
  shares.charge = packets.columns_need_no_message() ? 0 : shares.kicks;
  if (setup.field.external && held.size() >= least_shared_drive_columns) {
    shares.drive = parts_of(held);
  }
  // There are four sums a species, one of the field, and the modes.
  if (static_cast<double>(held.size()) * species >= least_diagnosed_columns) {
    shares.diagnostics = std::min(4 * species + 1 + setup.output.modes, helpers);
  }
  return shares;
}

}  // namespace vlasotile
