#pragma once

#include <optional>

#include "base/choices.hpp"
#include "grid/column_groups.hpp"
#include "moments/exact_sum_scales.hpp"
#include "moments/tile_sums.hpp"

namespace vlasotile {

/// The sizes of what one rank's reduction hands to MPI. Each group of ranks sums a packet, and then
/// the groups share their results. It needs no MPI.
class PacketLayout {
 public:
  PacketLayout(const Layout& layout, Reduction mode, FieldSolver solver, int rank)
      : groups_(mode == Reduction::columns || solver == FieldSolver::local
                    ? ColumnGroups::along_x(layout, rank)
                    : ColumnGroups::whole(layout.tiling.x.points)),
        species_(layout.tiling.species()),
        group_size_(layout.owners.ranks() / groups_.count()),
        is_spread_(solver == FieldSolver::local) {}

  /// Where each section starts. The votes come first: one to stop, and then those on the scales.
  /// The section of a moment that is not wanted is empty.
  struct Offsets {
    PerColumnMoment<int> columns = {};
    int flows = 0;
    int totals = 0;
    int least = 0;
    int end = 0;
  };

  /// Each species has a row of high parts and a row of low parts of each moment. The least f
  /// travels as a sum too: each rank has a slot, and adds zero to the other ranks' slots.
  [[nodiscard]] Offsets packet(MomentSet wanted) const {
    return offsets(wanted, 2 * groups_.own_columns().size(), group_size_);
  }
  /// Here the two parts of a column are joined.
  [[nodiscard]] Offsets result(MomentSet wanted, int group) const {
    return offsets(wanted, shares_columns() ? groups_.columns[group].size() : 0, 1);
  }

  [[nodiscard]] const ColumnGroups& groups() const { return groups_; }
  [[nodiscard]] int group_size() const { return group_size_; }
  /// The groups, if each keeps its columns to itself, as under the local field solver.
  [[nodiscard]] std::optional<ColumnGroups> spread() const {
    return is_spread_ ? std::optional(groups_) : std::nullopt;
  }
  /// Whether the results hold the columns, so that every rank gets the whole axis from them.
  [[nodiscard]] bool shares_columns() const { return !is_spread_ && groups_.count() > 1; }
  [[nodiscard]] bool every_rank_holds_all_columns() const {
    return shares_columns() || groups_.count() == 1;
  }
  /// The columns whose moments this rank gets.
  [[nodiscard]] Interval held_columns() const {
    return shares_columns() ? Interval{0, groups_.points()} : groups_.own_columns();
  }
  /// Whether the moments of those columns follow from this rank's own sums.
  [[nodiscard]] bool columns_need_no_message() const {
    return group_size_ == 1 && !shares_columns();
  }

 private:
  [[nodiscard]] Offsets offsets(MomentSet wanted, int row_values, int least_slots) const {
    Offsets at;
    int next = 1 + species_ * ScaleElection::votes_per_species;
    for (std::size_t moment = 0; moment < column_moments.size(); ++moment) {
      at.columns[moment] = next;
      if (wanted.*column_moments[moment]) next += species_ * row_values;
    }
    at.flows = next;
    at.totals = at.flows + (wanted.flows ? species_ * flow_parts : 0);
    at.least = at.totals + (wanted.norms ? species_ * Totals::size : 0);
    at.end = at.least + (wanted.norms ? species_ * least_slots : 0);
    return at;
  }

  ColumnGroups groups_;
  int species_;
  int group_size_;
  bool is_spread_;
};

}  // namespace vlasotile
