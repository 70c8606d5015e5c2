// What makes each variant of Richard, Latu and Bigot itself; the same bits cannot tell.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>
#include <thread>

#include "base/threads.hpp"
#include "tests/variants/watched_run.hpp"
#include "variants/requirements.hpp"

namespace vlasotile::trial {
namespace {

using namespace std::chrono_literals;

/// Whether some event of this kind ran, on another thread, during an allreduce.
bool ran_beside_reduction(const Watched& run, Activity activity) {
  const auto is_overlapped = [&](const Event& reduction) {
    return std::ranges::any_of(run.of(activity, reduction.stage), [&](const Event& event) {
      return event.thread != reduction.thread && event.overlaps(reduction);
    });
  };
  return std::ranges::any_of(run.of(Activity::reduce), is_overlapped);
}

bool submits_border(const Event& event) {
  return event.is(Activity::submit, 0) && event.tile != TraceEvent::no_tile;
}

std::vector<TileId> submitted_borders(const Watched& run) {
  std::vector<TileId> order;
  for (const Event& event : run.of(Activity::submit, 0)) {
    if (submits_border(event)) order.push_back(event.tile);
  }
  return order;
}

TEST(Richard, EveryInteriorRunsWhileTheReceivesAreHeldBack) {
  for (const char* variant : {"forloop-init", "forloop-last", "task-init", "task-interleaved",
                              "task-taskloop", "task-ordered", "task-funneled", "task-last"}) {
    EXPECT_GE(boxes_advected_while_held({variant}, tiles, 1min), tiles) << variant;
  }
}

TEST(Richard, BlockingForloopAdvectsNothingWhileTheReceivesAreHeldBack) {
  EXPECT_EQ(boxes_advected_while_held({"blocking-forloop"}, 1, 100ms), 0);
}

TEST(Richard, BordersWithoutRemotePiecesOvertakeTheMessagesOnceOrderedByCost) {
  for (const char* variant : {"task-ordered", "task-funneled", "task-last"}) {
    EXPECT_GT(boxes_advected_while_held({variant}, tiles + 1, 1min), tiles) << variant;
  }
  for (const char* variant : {"forloop-last", "task-init"}) {
    EXPECT_LE(boxes_advected_while_held({variant}, tiles + 1, 100ms), tiles) << variant;
  }
}

TEST(Richard, InterleavingSubmitsABorderBeforeTheLastWait) {
  const auto interleaves = [](const char* variant) {
    const Watched run = run_watched({variant});
    const Nanoseconds last_wait = run.of(Activity::wait_receives).back().begin;
    return std::ranges::any_of(run.of(Activity::submit), [&](const Event& event) {
      return event.tile != TraceEvent::no_tile && event.begin < last_wait;
    });
  };
  EXPECT_FALSE(interleaves("task-init"));
  EXPECT_TRUE(interleaves("task-interleaved"));
}

TEST(Richard, InterleavingSubmitsTheInteriorsBeforeTheExchangeStarts) {
  const auto starts_exchange_last = [](const char* variant) {
    const Watched run = run_watched({variant});
    const Nanoseconds send = run.of(Activity::send).front().begin;
    return std::ranges::none_of(run.of(Activity::submit, 0), [&](const Event& event) {
      return event.tile == TraceEvent::no_tile && event.begin > send;
    });
  };
  EXPECT_FALSE(starts_exchange_last("task-init"));
  EXPECT_TRUE(starts_exchange_last("task-interleaved"));
}

TEST(Richard, TheCostOrderIsTheSubmissionOrder) {
  for (const char* variant : {"task-ordered", "task-funneled", "task-last"}) {
    SCOPED_TRACE(variant);
    const Watched run = run_watched({variant});
    std::vector<int> costs;
    for (const TileId tile : submitted_borders(run)) {
      costs.push_back(-1);
      for (const Piece& piece : run.plan.windows[tile].pieces) {
        if (piece.kind != Piece::Kind::remote) continue;
        costs.back() = std::max(costs.back(), run.plan.receives[piece.message].send_order);
      }
    }
    ASSERT_EQ(costs.size(), tiles);
    EXPECT_EQ(costs.front(), -1);
    EXPECT_TRUE(std::ranges::is_sorted(costs));
    EXPECT_FALSE(std::ranges::is_sorted(submitted_borders(run)));
  }
  EXPECT_TRUE(std::ranges::is_sorted(submitted_borders(run_watched({"task-taskloop"}))));
}

// The allreduce waits for the work that may run beside it, and gives any other the time to show.
TEST(Richard, OnlyTheRightWorkRunsBesideTheReduction) {
  using enum Activity;
  const std::map<std::string_view, std::set<Activity>> allowed_by_variant{
      {"blocking-forloop", {}},           {"forloop-last", {pack}},
      {"task-interleaved", {}},           {"task-taskloop", {copy, submit}},
      {"task-ordered", {copy, submit}},   {"task-funneled", {pack, copy, submit}},
      {"task-last", {pack, copy, submit}}};
  for (const auto& entry : allowed_by_variant) {
    const std::set<Activity>& allowed = entry.second;
    Watch watch{entry.first, 2, 3, {.on_reduction = [] { std::this_thread::sleep_for(15ms); }}};
    watch.on_begin = [&](const Event& event, Gates& gates) {
      if (event.is(reduce, 1)) {
        for (const Activity activity : allowed) gates.wait_until_begun(any(activity, 1, 1));
      } else if (event.stage == 1 && event.thread == 1 && allowed.contains(event.activity)) {
        gates.wait_until_begun(any(reduce, 1));
      }
    };
    const Watched run = run_watched(watch);
    for (const Activity activity : {pack, copy, submit}) {
      EXPECT_EQ(ran_beside_reduction(run, activity), allowed.contains(activity))
          << entry.first << ": " << name_of(activity);
    }
  }
}

TEST(Richard, TaskLastSubmitsEveryBorderWhileAnotherThreadWaitsForTheMessages) {
  Watch watch{"task-last", 4};
  watch.on_begin = [](const Event& event, Gates& gates) {
    if (event.activity == Activity::wait_receives) gates.wait_until_begun(submits_border, tiles);
    if (submits_border(event) && gates.begun(submits_border) == tiles) {
      gates.wait_until_begun(any(Activity::wait_receives, 0));
    }
  };
  const Watched run = run_watched(watch);
  const Event first_wait = run.of(Activity::wait_receives).front();
  EXPECT_EQ(submitted_borders(run).size(), tiles);
  EXPECT_NE(first_wait.thread, 0);
}

TEST(Richard, TheMpiTasksOfTaskLastFormOneChain) {
  constexpr int steps = 6;
  const auto linger = [] { std::this_thread::sleep_for(100us); };
  Watched run = run_watched({"task-last", 4, steps, {.on_entry = linger}});
  std::erase_if(run.events, [](const Event& event) {
    return phase_of(event.activity) != Phase::ghost_wait && event.activity != Activity::reduce;
  });
  for (std::size_t next = 1; next < run.events.size(); ++next) {
    EXPECT_LE(run.events[next - 1].end, run.events[next].begin);
  }
  for (StageIndex stage = 1; stage < steps; ++stage) {
    const Event posting = run.of(Activity::post_receives, stage).at(0);
    EXPECT_LT(run.of(Activity::wait_receives, stage - 1).back().begin, posting.begin);
    EXPECT_LT(posting.begin, run.of(Activity::reduce, stage).at(0).begin);
    EXPECT_LT(run.of(Activity::reduce, stage).at(0).begin,
              run.of(Activity::send, stage).at(0).begin);
  }
}

// The second thread packs, copies and sends, and is then held within an interior. So the primary
// thread finds every other task queued, and takes them in the runtime's order. CTest runs this with
// priorities on, and as a control with them off.
TEST(Priorities, PutTheWaitsOfTaskLastBeforeItsInteriorsAndThoseBeforeItsBorders) {
  using enum Activity;
  Watch watch{"task-last"};
  watch.on_begin = [](const Event& event, Gates& gates) {
    if (event.thread == 1) {
      if (event.activity == interior) gates.wait_until_begun(any(border, 0, 0));
    } else if (submits_border(event)) {
      gates.wait_until_begun(any(interior, 0, 1));
    } else if (event.is(submit, 0)) {
      gates.wait_until(
          [&] { return gates.ended(any(send, 0)) == 1 && gates.ended(any(copy, 0)) == tiles; });
    }
  };
  Watched run = run_watched(watch);
  std::erase_if(run.events, [](const Event& event) { return event.thread != 0; });
  const std::vector<Event> interiors = run.of(interior);
  const std::vector<Event> waits = run.of(wait_receives);
  const bool is_in_order = std::ssize(interiors) == tiles - 1 && !waits.empty() &&
                           waits.back().begin < interiors.front().begin &&
                           interiors.back().begin < run.of(border).front().begin;
  EXPECT_EQ(is_in_order, runtime_honours_priorities());
}

// Without end_region_with_priorities, libomp aborts about once in 3000 spans.
TEST(ManySpans, OfTaskLastSurviveTheParallelRegionAfterEach) {
  const Communicator alone = Communicator::self();
  const Case setup = small_case({"parallel.variant=task-last", "time.steps=10000"});
  TiledSolver solver = make_solver(setup, alone, 2);
  for (Step step = 1; step <= setup.time.steps; ++step) {
    solver.advance_to(step, [](Step, const Diagnostics*) {});
    parallel_for(0, 2, {});
  }
  EXPECT_EQ(solver.checksum(), run_tiled(setup, alone, 1).checksum);
}

}  // namespace
}  // namespace vlasotile::trial
