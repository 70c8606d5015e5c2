// What makes the schedules and the reduction of Preissl et al. themselves.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>

#include "tests/variants/watched_run.hpp"

namespace vlasotile::trial {
namespace {

using namespace std::chrono_literals;

TEST(Preissl, EveryInteriorAndNoBorderRunsBesideTheBlockingExchange) {
  for (const char* variant : {"task-chunked", "subteam"}) {
    EXPECT_EQ(boxes_advected_while_held({variant}, tiles, 1min), tiles) << variant;
    EXPECT_LE(boxes_advected_while_held({variant}, tiles + 1, 50ms), tiles) << variant;
  }
}

TEST(Preissl, AChunkIsOneTaskAndTheCommunicatingThreadJoinsIn) {
  for (const int chunk : {1, 5}) {
    SCOPED_TRACE(chunk);
    const auto starts_a_first_chunk = [&](const Event& event) {
      return event.activity == Activity::interior && (event.tile == 0 || event.tile == chunk);
    };
    Watch watch{"task-chunked", 3, 1, {}, {"parallel.chunk=" + std::to_string(chunk)}};
    watch.on_begin = [&](const Event& event, Gates& gates) {
      if (event.activity == Activity::interior)
        gates.wait_until_begun(any(Activity::interior, 0, 0));
      if (starts_a_first_chunk(event)) gates.wait_until_begun(starts_a_first_chunk, 2);
    };
    std::vector<int> thread_of(tiles);
    for (const Event& event : run_watched(watch).of(Activity::interior)) {
      thread_of[event.tile] = event.thread;
    }
    for (int tile = 0; tile < tiles; ++tile) {
      EXPECT_EQ(thread_of[tile], thread_of[tile - tile % chunk]) << "tile " << tile;
    }
    EXPECT_NE(thread_of[0], thread_of[chunk]);
    EXPECT_GT(std::ranges::count(thread_of, 0), 0);
  }
}

TEST(Preissl, TheCommunicatingThreadOfASubteamTouchesNoTileUnlessItIsAlone) {
  const auto threads_with_tiles = [](int threads) {
    std::set<int> found;
    for (const Event& event : run_watched({"subteam", threads, 2}).events) {
      if (event.tile != TraceEvent::no_tile) found.insert(event.thread);
    }
    return found;
  };
  EXPECT_EQ(threads_with_tiles(3), (std::set{1, 2}));
  EXPECT_EQ(threads_with_tiles(1), std::set{0});
}

// A blocking sum is B, the start of another I, and a wait W.
TEST(Preissl, TheTwoConcurrentReductionsAreInFlightTogether) {
  const auto calls_of = [](const std::string& reduction) {
    std::string calls;
    const MpiHooks note{.on_reduction = [&] { calls += 'B'; },
                        .on_started_reduction = [&] { calls += 'I'; },
                        .on_wait_for_all = [&] { calls += 'W'; }};
    (void)run_watched({"blocking-forloop", 1, 1, note, {"parallel.reduction=" + reduction}});
    return calls.substr(calls.find_first_not_of('W'));
  };
  EXPECT_TRUE(calls_of("concurrent").starts_with("IIW"));
  EXPECT_TRUE(calls_of("separate").starts_with("BBW"));
  EXPECT_TRUE(calls_of("merged").starts_with("BW"));
}

}  // namespace
}  // namespace vlasotile::trial
