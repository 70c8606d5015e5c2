#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/parts.hpp"
#include "grid/layout.hpp"

namespace vlasotile {

/// A cut of the x axis into ranges of columns, each of which belongs to one group of ranks. Rank r
/// is in group r mod `count()`.
struct ColumnGroups {
  /// One group, which has the whole axis.
  [[nodiscard]] static ColumnGroups whole(int points) { return {{{0, points}}, 0}; }
  /// The ranks that lie above each other along v form a group; the whole axis if they are not cut
  /// alike.
  [[nodiscard]] static ColumnGroups along_x(const Layout& layout, int rank);

  [[nodiscard]] int count() const { return static_cast<int>(columns.size()); }
  [[nodiscard]] int points() const { return columns.back().hi; }
  [[nodiscard]] Interval own_columns() const { return columns[own]; }
  [[nodiscard]] Interval columns_of(Interval groups) const {
    return {columns[groups.lo].lo, columns[groups.hi - 1].hi};
  }

  /// Per group, ascending. Some may be empty.
  std::vector<Interval> columns;
  /// This rank's group.
  int own = 0;
  bool periodic = true;
};

/// The columns on which a rank knows the field: those of its group, and those around them that its
/// tiles read. An array on the window starts at `cells.lo`.
struct ColumnWindow {
  /// `offsets` are those that a point may read along x.
  [[nodiscard]] static ColumnWindow around(const ColumnGroups& groups, int group, Interval offsets);
  [[nodiscard]] static ColumnWindow whole(int points) { return {{0, points}, {0, points}}; }

  /// A part of the own columns. The first and the last part also have the cells beyond them.
  [[nodiscard]] Interval cells_of(Part part) const {
    const Interval inner = part.of(own);
    return {part.is_first() ? cells.lo : inner.lo, part.is_last() ? cells.hi : inner.hi};
  }
  /// Where that part lies in an array on the window, and in one on the own columns.
  [[nodiscard]] Interval places_of(Part part) const { return shift(cells_of(part), -cells.lo); }
  [[nodiscard]] Interval own_places_of(Part part) const { return shift(part.of(own), -own.lo); }
  /// Where the own columns start in an array on the window.
  [[nodiscard]] int first_own_place() const { return own.lo - cells.lo; }
  /// The own columns of an array on the window.
  [[nodiscard]] std::span<const double> own_values(std::span<const double> values) const {
    return values.subspan(first_own_place(), own.size());
  }

  Interval own;
  /// Either the axis itself, or fewer cells, which may then pass its ends if it is periodic.
  Interval cells;
};

/// Cuts `cells` at the ends of a periodic axis, and calls visit(first cell, columns) for each cut.
template <typename Visit>
void for_each_image(Interval cells, int points, Visit visit) {
  for (int cell = cells.lo; cell < cells.hi;) {
    const int first = column_of(cell, points);
    const int count = std::min(cells.hi - cell, points - first);
    visit(cell, Interval{first, first + count});
    cell += count;
  }
}

/// The offsets along x that a tile of `rank` may read under one of `reaches`, or under a kick
/// alone. They are the same for all ranks of a layer.
[[nodiscard]] Interval column_offsets(const Layout& layout, std::span<const Reach> reaches,
                                      int rank);

/// How a group gets values for each cell of its window and for `margin` cells on either side, as
/// far as those lie between the walls.
struct ColumnHalo {
  ColumnHalo(const ColumnGroups& groups, Interval offsets, int margin);

  /// Columns that go from one group to another, which has them from `first_cell` on.
  struct Run {
    int peer = 0;
    Interval columns;
    int first_cell = 0;
  };

  ColumnWindow window;
  /// Two groups list the runs between them in the same order.
  std::vector<Run> sends;
  std::vector<Run> receives;
  /// Periodic images of the group's own columns.
  std::vector<Run> copies;
};

}  // namespace vlasotile
