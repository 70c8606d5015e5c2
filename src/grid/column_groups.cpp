#include "grid/column_groups.hpp"

#include <optional>

namespace vlasotile {

ColumnGroups ColumnGroups::along_x(const Layout& layout, int rank) {
  const std::optional<RankGrid> grid = layout.owners.grid();
  const AxisTiling& x = layout.tiling.x;
  if (!grid) return {{{0, x.points}}, 0, x.periodic};
  ColumnGroups groups{{}, rank % grid->along_x, x.periodic};
  for (int group = 0; group < grid->along_x; ++group) {
    groups.columns.push_back(x.cells(layout.owners.tiles_of(group, 0).x));
  }
  return groups;
}

ColumnWindow ColumnWindow::around(const ColumnGroups& groups, int group, Interval offsets) {
  const Interval own = groups.columns[group];
  const int points = groups.points();
  if (own.empty()) return {own, own};
  // A mirror turns an offset around.
  if (!groups.periodic) {
    return {own, intersect(grow(own, hull(offsets, mirror(offsets))), {0, points})};
  }
  const Interval cells = hull(own, grow(own, offsets));
  return {own, cells.size() < points ? cells : Interval{0, points}};
}

Interval column_offsets(const Layout& layout, std::span<const Reach> reaches, int rank) {
  Interval offsets;
  for (const Reach& reach : reaches) {
    offsets = hull(offsets, reach.stencil);
    for (int species = 0; species < layout.tiling.species(); ++species) {
      const Interval rows = layout.owners.tiles_of(rank, species).v;
      for (int row = rows.lo; row < rows.hi; ++row) {
        offsets = hull(offsets, reach.offsets(species, row).x);
      }
    }
  }
  return offsets;
}

ColumnHalo::ColumnHalo(const ColumnGroups& groups, Interval offsets, int margin)
    : window(ColumnWindow::around(groups, groups.own, offsets)) {
  // Calls visit(columns, first cell) for all that `reader` needs of `owner`.
  const auto for_each_run = [&](int reader, int owner, auto visit) {
    const Interval cells = ColumnWindow::around(groups, reader, offsets).cells;
    if (cells.empty()) return;
    const Interval wanted{cells.lo - margin, cells.hi + margin};
    for_each_image(groups.periodic ? wanted : intersect(wanted, {0, groups.points()}),
                   groups.points(), [&](int first_cell, Interval image) {
                     const Interval columns = intersect(image, groups.columns[owner]);
                     if (!columns.empty()) visit(columns, first_cell + (columns.lo - image.lo));
                   });
  };
  for (int peer = 0; peer < groups.count(); ++peer) {
    for_each_run(groups.own, peer, [&](Interval columns, int first_cell) {
      if (peer != groups.own) {
        receives.push_back({peer, columns, first_cell});
      } else if (first_cell != columns.lo) {
        copies.push_back({peer, columns, first_cell});
      }
    });
    if (peer == groups.own) continue;
    for_each_run(peer, groups.own, [&](Interval columns, int first_cell) {
      sends.push_back({peer, columns, first_cell});
    });
  }
}

}  // namespace vlasotile
