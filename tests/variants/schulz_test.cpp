// What makes the schedules of Schulz et al. themselves.
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <set>

#include "tests/variants/watched_run.hpp"
#include "variants/tile_segments.hpp"

namespace vlasotile::trial {
namespace {

std::vector<TileKey> square_of_tiles(int side) {
  std::vector<TileKey> places;
  places.reserve(std::size_t{1} * side * side);
  for (int index = 0; index < side * side; ++index) {
    places.push_back({0, 3 + index / side, 5 + index % side});
  }
  return places;
}

TEST(TileSegments, TheCurveStepsFromEachTileToANeighbourAndMissesNone) {
  const std::vector<TileKey> places = square_of_tiles(8);
  const TileSegments whole(places, 1, Segments::balanced);
  const std::span<const TileId> order = whole.tiles_of(0);
  EXPECT_EQ(std::set(order.begin(), order.end()).size(), places.size());
  for (std::size_t next = 1; next < order.size(); ++next) {
    const TileKey from = places[order[next - 1]];
    const TileKey to = places[order[next]];
    EXPECT_EQ(std::abs(from.row - to.row) + std::abs(from.column - to.column), 1);
  }
}

TEST(TileSegments, FourBalancedOnesAreTheQuadrantsWithTheirEdgesInACross) {
  const TileSegments segments(square_of_tiles(8), 4, Segments::balanced);
  for (TileId tile = 0; tile < 64; ++tile) {
    const auto is_central = [](int index) { return index == 3 || index == 4; };
    EXPECT_EQ(segments.is_on_edge(tile), is_central(tile / 8) || is_central(tile % 8)) << tile;
  }
}

TEST(TileSegments, HalvingGivesEachHalfOfWhatIsLeft) {
  const TileSegments segments(square_of_tiles(8), 4, Segments::halving);
  int segment = 0;
  for (const std::size_t size : {32, 16, 8, 8})
    EXPECT_EQ(segments.tiles_of(segment++).size(), size);
}

/// Small tiles, so that most are enclaves.
Watch ill_balanced(const char* variant) {
  return {variant, 3, 1, {}, {"parallel.segments=halving", "parallel.tile=[12,6]"}};
}

bool is_enclave_run(const Event& event, const Gates& gates) {
  const auto spawns_it = [&](const Event& other) {
    return other.activity == Activity::submit && other.tile == event.tile;
  };
  return event.activity == Activity::advect && gates.begun(spawns_it) > 0;
}

/// All three segments get busy at once. The first to meet an enclave tile then stays busy until
/// another thread has begun one, which calls `in_enclave`.
Watched with_one_segment_stalled(const char* variant,
                                 const std::function<void(Gates&)>& in_enclave) {
  std::atomic<bool> has_stalled = false;
  std::atomic<bool> has_run_enclave = false;
  Watch watch = ill_balanced(variant);
  watch.on_begin = [&](const Event& event, Gates& gates) {
    if (event.activity != Activity::advect && event.activity != Activity::submit) return;
    for (const int thread : {0, 1, 2}) {
      gates.wait_until([&] {
        return gates.begun(any(Activity::advect, 0, thread)) +
                   gates.begun(any(Activity::submit, 0, thread)) >
               0;
      });
    }
    if (!is_enclave_run(event, gates)) return;
    has_run_enclave = true;
    in_enclave(gates);
  };
  watch.on_end = [&](const Event& event, Gates& gates) {
    if (event.activity != Activity::submit || has_stalled.exchange(true)) return;
    gates.wait_until([&] { return has_run_enclave.load(); });
  };
  return run_watched(watch);
}

/// The runs of the tiles that were spawned or held back.
std::vector<Event> enclave_runs(const Watched& run) {
  std::set<TileId> enclaves;
  for (const Event& event : run.of(Activity::submit)) enclaves.insert(event.tile);
  std::vector<Event> runs = run.of(Activity::advect);
  std::erase_if(runs, [&](const Event& event) { return !enclaves.contains(event.tile); });
  EXPECT_GT(runs.size(), 20);
  return runs;
}

bool any_before_the_exchange(const Watched& run) {
  return enclave_runs(run).front().begin < run.of(Activity::second_traversal).front().begin;
}

TEST(Schulz, BspRunsEachSegmentInOneTask) {
  const Watched run = run_watched(ill_balanced("bsp"));
  const std::vector<Event> advected = run.of(Activity::advect);
  std::multiset<std::ptrdiff_t> sizes;
  for (const Event& traversal : run.of(Activity::first_traversal)) {
    sizes.insert(
        std::ranges::count_if(advected, [&](const Event& e) { return traversal.holds(e); }));
  }
  EXPECT_EQ(sizes, (std::multiset<std::ptrdiff_t>{64, 32, 32}));
}

TEST(Schulz, NoOuterTileIsAnEnclave) {
  const Watched run = run_watched({"enclave-hold-back", 2, 2});
  const std::vector<Event> held = run.of(Activity::submit, 0);
  ASSERT_FALSE(held.empty());
  for (const Event& event : held) EXPECT_TRUE(run.plan.supplies[event.tile].empty());
}

TEST(Schulz, UnderHoldBackEveryEnclaveTileRunsInTheSecondTraversal) {
  const Watched run = run_watched(ill_balanced("enclave-hold-back"));
  const std::vector<Event> second = run.of(Activity::second_traversal);
  for (const Event& tile : enclave_runs(run)) {
    EXPECT_TRUE(std::ranges::any_of(second, [&](const Event& of) { return of.holds(tile); }));
  }
}

TEST(Schulz, NativeTasksAndBackfillRunEnclaveTilesBeforeTheFirstTraversalEnds) {
  for (const char* variant : {"enclave-native", "enclave-backfill"}) {
    EXPECT_TRUE(any_before_the_exchange(with_one_segment_stalled(variant, [](Gates&) {})))
        << variant;
  }
}

// A thread decides to take a tile at some time after its event before, and before the tile begins.
TEST(Schulz, BackfillTakesWorkOnlyWhileAnotherSegmentIsBusy) {
  const Watched run = with_one_segment_stalled("enclave-backfill", [](Gates& gates) {
    gates.wait_until([&] { return gates.ended(any(Activity::first_traversal, 0)) == 3; });
  });
  std::vector<Event> traversals = run.of(Activity::first_traversal);
  const std::vector<Event> second = run.of(Activity::second_traversal);
  traversals.insert(traversals.end(), second.begin(), second.end());
  int left_for_later = 0;
  for (const Event& tile : enclave_runs(run)) {
    if (std::ranges::any_of(second, [&](const Event& of) { return of.holds(tile); })) {
      ++left_for_later;
      continue;
    }
    Event deciding = tile;
    deciding.begin = 0;
    deciding.end = tile.begin;
    for (const Event& event : run.events) {
      if (event.thread != tile.thread || event.end > tile.begin) continue;
      deciding.begin = std::max(deciding.begin, event.end);
    }
    EXPECT_TRUE(std::ranges::any_of(traversals, [&](const Event& busy) {
      return busy.thread != tile.thread && busy.overlaps(deciding);
    }));
  }
  EXPECT_GT(left_for_later, 0);
}

}  // namespace
}  // namespace vlasotile::trial
