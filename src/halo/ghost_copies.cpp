#include "halo/ghost_copies.hpp"

#include <algorithm>

namespace vlasotile {

GhostCopies::GhostCopies(std::span<const Copy> pieces, bool follows_kicks)
    : follows_kicks_(follows_kicks && !pieces.empty()) {
  // Narrower strips follow the kicks more closely, but their rows are too short to copy fast.
  constexpr int strip_columns = 128;
  // A vector reads the rows that any of its lanes needs, so no strip may end within one.
  static_assert(strip_columns % max_lanes == 0);
  for (const auto& [piece, rows, to, is_mirrored] : pieces) {
    const Interval all = piece.box.x;
    for (int x = all.lo; x < all.hi; x = strips_.back().from.box.x.hi) {
      const int end = follows_kicks ? (x / strip_columns + 1) * strip_columns : all.hi;
      const Box strip{intersect(all, {x, end}), piece.box.v};
      const int skipped = x - all.lo;
      strips_.push_back({{strip, piece.first + skipped, piece.stride},
                         to + skipped,
                         all.size(),
                         is_mirrored,
                         rows,
                         rows});
    }
  }
  if (!follows_kicks) return;
  std::ranges::sort(strips_, {}, [](const Strip& strip) { return strip.from.box; });
}

std::int64_t GhostCopies::copy() const {
  std::int64_t values = 0;
  for (const Strip& strip : strips_) values += strip.copy(strip.foretold);
  return values;
}

std::int64_t GhostCopies::complete(const std::function<Interval(Interval)>& rows_read) {
  std::int64_t values = 0;
  Interval columns;
  Interval read;
  for (Strip& strip : strips_) {
    if (strip.is_mirrored) continue;
    if (strip.from.box.x != columns) {
      columns = strip.from.box.x;
      read = rows_read(columns);
    }
    values += strip.copy(intersect(read, {read.lo, strip.foretold.lo}));
    values += strip.copy(intersect(read, {strip.foretold.hi, read.hi}));

    // An end that has moved outwards is expected to move as far again. A row more allows for a
    // kick that is about to cross into the next cell.
    const Interval before = strip.read.empty() ? read : strip.read;
    strip.foretold = {std::min(read.lo, 2 * read.lo - before.lo) - 1,
                      std::max(read.hi, 2 * read.hi - before.hi) + 1};
    strip.read = read;
  }
  return values;
}

std::int64_t GhostCopies::Strip::copy(Interval wanted_rows) const {
  const Box part{from.box.x, intersect(wanted_rows, rows)};
  if (part.empty()) return 0;
  const int skipped = part.v.lo - rows.lo;
  copy_rectangle({from.first + skipped * from.stride, from.stride}, to + skipped * to_stride,
                 to_stride, part.x.size(), part.v.size());
  return part.points();
}

}  // namespace vlasotile
