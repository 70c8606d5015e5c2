#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "base/interval.hpp"
#include "tests/grid/generators.hpp"

namespace vlasotile {
namespace {

using Indices = std::set<int>;

Indices indices_of(Interval interval) {
  Indices indices;
  for (int index = interval.lo; index < interval.hi; ++index) indices.insert(index);
  return indices;
}

/// Empty if `least_size` allows it.
Interval any_interval(int least_size) {
  const int lo = any_int(-6, 6);
  return {lo, lo + any_int(least_size, 9)};
}

Box any_box(int least_size) { return {any_interval(least_size), any_interval(least_size)}; }

Box point(int x, int v) { return {{x, x + 1}, {v, v + 1}}; }

RC_GTEST_PROP(Interval, SizeAndContainmentAreThoseOfItsSetOfIndices, ()) {
  const Interval a = any_interval(-2);
  const Interval b = any_interval(-2);
  const int index = any_int(-8, 16);
  RC_ASSERT(a.size() == std::ssize(indices_of(a)));
  RC_ASSERT(a.empty() == indices_of(a).empty());
  RC_ASSERT(a.contains(index) == indices_of(a).contains(index));
  RC_ASSERT(a.contains(b) == std::ranges::includes(indices_of(a), indices_of(b)));
}

RC_GTEST_PROP(Interval, GrowGivesEverySumAndWithMirrorEveryDifference, ()) {
  const Interval indices = any_interval(1);
  const Interval offsets = any_interval(1);
  Indices sums;
  Indices differences;
  for (const int offset : indices_of(offsets)) {
    sums.merge(indices_of(shift(indices, offset)));
    for (const int index : indices_of(indices)) differences.insert(index - offset);
  }
  RC_ASSERT(indices_of(grow(indices, offsets)) == sums);
  RC_ASSERT(indices_of(grow(indices, mirror(offsets))) == differences);
}

RC_GTEST_PROP(Box, IntersectionHoldsThePointsOfBoth, ()) {
  const Box a = any_box(-2);
  const Box b = any_box(-2);
  std::int64_t shared = 0;
  for (int v = a.v.lo; v < a.v.hi; ++v) {
    for (int x = a.x.lo; x < a.x.hi; ++x) shared += b.contains(point(x, v)) ? 1 : 0;
  }
  const Box both = intersect(a, b);
  RC_ASSERT(a.contains(both) && b.contains(both));
  RC_ASSERT(both.points() == shared);
}

RC_GTEST_PROP(Box, HullIsTheSmallestBoxThatHoldsBoth, ()) {
  const Box a = any_box(-2);
  const Box b = any_box(-2);
  const auto holds_both = [&](const Box& box) { return box.contains(a) && box.contains(b); };
  const Box both = hull(a, b);
  RC_ASSERT(holds_both(both));
  if (both.empty()) return;
  for (const Interval side : {Interval{0, 2}, Interval{-1, 1}}) {
    RC_ASSERT(!holds_both(shrink(both, {side, {0, 1}})));
    RC_ASSERT(!holds_both(shrink(both, {{0, 1}, side})));
  }
}

RC_GTEST_PROP(Box, ShrinkUndoesGrow, ()) {
  const Box box = any_box(1);
  const Box offsets = any_box(1);
  RC_ASSERT(shrink(grow(box, offsets), offsets) == box);
}

RC_GTEST_PROP(EvenShare, DealsEveryItemOnceInRunsThatDifferByAtMostOne, ()) {
  const int items = any_int(1, 40);
  const int holders = any_int(1, 40);
  int next = 0;
  for (int holder = 0; holder < holders; ++holder) {
    const Interval share = share_of(holder, items, holders);
    RC_ASSERT(share.lo == next);
    RC_ASSERT(std::abs(share.size() * holders - items) < holders);
    for (; next < share.hi; ++next) RC_ASSERT(holder_of(next, items, holders) == holder);
  }
  RC_ASSERT(next == items);
}

RC_GTEST_PROP(AxisTiling, TilesAreWholeButForTheLastAndFillTheAxis, ()) {
  const AxisTiling axis = any_axis(true);
  int next = 0;
  for (int tile = 0; tile < axis.tiles(); ++tile) {
    const Interval cells = axis.cells(tile);
    RC_ASSERT(cells.lo == next && !cells.empty());
    RC_ASSERT(cells.size() == std::min(axis.tile_points, axis.points - next));
    next = cells.hi;
  }
  RC_ASSERT(next == axis.points);
}

RC_GTEST_PROP(AxisTiling, SplitLeadsEachCellToItsTileAndCutsOnlyAtTileEdges, ()) {
  const AxisTiling axis = any_axis(any_bool());
  const int lo = any_int(-3 * axis.points, 2 * axis.points);
  const Interval interval{lo, lo + any_int(0, 4 * axis.points)};
  Indices tiles;
  int cell = lo;
  for (const AxisPart& part : axis.split(interval)) {
    RC_ASSERT(part.cells.lo == cell && !part.cells.empty());
    RC_ASSERT(part.source.size() == part.cells.size());
    RC_ASSERT(cell == lo || wrap(cell, axis.points) % axis.tile_points == 0);
    for (; cell < part.cells.hi; ++cell) {
      if (!axis.periodic && cell != wrap(cell, axis.points)) {
        RC_ASSERT(part.tile == AxisPart::outside);
        continue;
      }
      const int source = part.source.lo + (cell - part.cells.lo);
      RC_ASSERT(source == wrap(cell, axis.points));
      RC_ASSERT(part.tile == source / axis.tile_points);
      tiles.insert(part.tile);
    }
  }
  RC_ASSERT(cell == interval.hi);
  RC_ASSERT(axis.tiles_under(interval) == std::vector<int>(tiles.begin(), tiles.end()));
}

RC_GTEST_PROP(OffsetRange, FoldsByWholePeriodsIntoAtMostOnePeriodNearZero, ()) {
  const AxisTiling axis = any_axis(true);
  const double least = any_displacement(-99, 99) + 1e12 * any_int(-1, 1);
  const double most = least + any_displacement(0, 3 * axis.points);
  const OffsetRange range = offsets_between(least, most, axis, stencil_of(any_degree()));
  const auto first = static_cast<std::int64_t>(std::floor(least));
  const auto last = static_cast<std::int64_t>(std::floor(most));
  RC_ASSERT(range.cells.size() == std::min<std::int64_t>(last - first + 1, axis.points));
  RC_ASSERT(std::abs(range.cells.lo + range.cells.hi - 1) <= axis.points);
  for (std::int64_t offset = first; offset <= last; ++offset) {
    const int folded = range.fold(static_cast<double>(offset));
    RC_ASSERT(range.cells.contains(folded) && wrap(offset - folded, axis.points) == 0);
  }
}

RC_GTEST_PROP(OffsetRange, ChangesAnOffsetOnAClosedAxisOnlyWhereBothReadJustZeros, ()) {
  const AxisTiling axis = any_axis(false);
  const Interval stencil = stencil_of(any_degree());
  const double least = any_displacement(-99, 60);
  const double most = least + any_displacement(0, 99);
  const OffsetRange range = offsets_between(least, most, axis, stencil);
  const Interval cells{0, axis.points};
  const auto reads_zeros = [&](int offset) {
    return intersect(grow(cells, shift(stencil, offset)), cells).empty();
  };
  RC_ASSERT(range.cells.size() <= 2 * (axis.points + stencil.size()) + 2);
  for (int offset = static_cast<int>(std::floor(least)); offset <= most; ++offset) {
    const int folded = range.fold(offset);
    RC_ASSERT(range.cells.contains(folded));
    RC_ASSERT(folded == offset || (reads_zeros(folded) && reads_zeros(offset)));
  }
}

RC_GTEST_PROP(OwnerMap, EveryTileIsListedOnceByItsOwnerAtItsIndex, ()) {
  const Tiling tiling = any_tiling();
  const OwnerMap owners = any_owners(tiling, any_reach(tiling), 40);
  int unlisted = 0;
  for (const AxisTiling& v : tiling.v) unlisted += v.tiles() * tiling.x.tiles();
  for (int rank = 0; rank < owners.ranks(); ++rank) {
    const std::vector<TileKey> tiles = owners.tiles_of(rank);
    RC_ASSERT(std::ranges::is_sorted(tiles));
    for (int index = 0; index < std::ssize(tiles); ++index, --unlisted) {
      RC_ASSERT(!tiling.box(tiles[index]).empty());
      RC_ASSERT(owners.owner(tiles[index]) == rank);
      RC_ASSERT(owners.index_on_owner(tiles[index]) == index);
    }
  }
  RC_ASSERT(unlisted == 0);
}

RC_GTEST_PROP(OwnerMap, StripsSplitAlongXOnlyOnceRanksOutnumberTileRows, ()) {
  const Tiling tiling = any_tiling();
  const int ranks = any_int(1, 8);
  const OwnerMap owners = OwnerMap::strips(tiling, ranks);
  for (int species = 0; species < tiling.species(); ++species) {
    const int rows = tiling.v[species].tiles();
    for (int rank = 0; rank < ranks; ++rank) {
      const Box tiles = owners.tiles_of(rank, species);
      RC_ASSERT(!tiles.v.empty());
      RC_ASSERT((ranks <= rows ? tiles.x.size() == tiling.x.tiles() : tiles.v.size() == 1));
    }
  }
}

RC_GTEST_PROP(OwnerMap, BlocksCutXAlikeInEveryLayerAndSpecies, ()) {
  const Tiling tiling = any_tiling();
  const int ranks = any_int(1, 24);
  const OwnerMap owners = OwnerMap::blocks(tiling, ranks, any_reach(tiling));
  const RankGrid grid = owners.grid().value();
  RC_ASSERT(grid.along_x * grid.along_v == ranks);
  for (int species = 0; species < tiling.species(); ++species) {
    for (int rank = 0; rank < ranks; ++rank) {
      const int place = rank % grid.along_x;
      const Box tiles = owners.tiles_of(rank, species);
      RC_ASSERT(tiles.x == owners.tiles_of(place, 0).x);
      RC_ASSERT(tiles.v == owners.tiles_of(rank - place, species).v);
    }
  }
}

TEST(OwnerMap, BlocksAreSquareAtASmallStepAndWholeRowsAtALongDrift) {
  const AxisTiling axis{1024, 64, true};
  const Interval stencil = stencil_of(5);
  const auto ranks_along_x = [&](double drift, double column_cost = 0) {
    const std::vector x(axis.tiles(), offsets_between(-drift, drift, axis, stencil));
    const Reach reach{stencil, {{x, offsets_between(-0.5, 0.5, axis, stencil)}}};
    return OwnerMap::blocks({axis, {axis}}, 16, reach, column_cost).grid().value().along_x;
  };
  EXPECT_EQ(ranks_along_x(0.5), 4);
  EXPECT_EQ(ranks_along_x(200), 1);
  EXPECT_EQ(ranks_along_x(0.5, 26), 8);
}

}  // namespace
}  // namespace vlasotile
