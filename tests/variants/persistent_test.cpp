// What makes `persistent` itself, and what it shares with the others that send a stage ahead.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>

#include "tests/variants/watched_run.hpp"

namespace vlasotile::trial {
namespace {

using namespace std::chrono_literals;

int home_thread(const Event& event) { return event.tile < tiles / 2 ? 0 : 1; }

bool is_sheltered(const Watched& run, TileId tile) {
  return run.plan.windows[tile].receives.empty() && run.plan.supplies[tile].empty();
}

/// How many stages had started to send before the last tile of the stage before was done.
int stages_sent_early(const Watch& watch) {
  const Watched run = run_watched(watch);
  int early = 0;
  for (StageIndex stage = 1; stage < watch.steps; ++stage) {
    const Nanoseconds done =
        std::ranges::max(run.of(Activity::advect, stage - 1), {}, &Event::end).end;
    if (run.of(Activity::send, stage).at(0).begin < done) ++early;
  }
  return early;
}

TEST(StageAhead, TheNextExchangeStartsWhileInnerTilesAreUnfinished) {
  constexpr int steps = 3;
  for (const int threads : {1, 2}) {
    EXPECT_EQ(stages_sent_early({"enclave-hold-back", threads, steps}), steps - 1) << threads;
    EXPECT_EQ(stages_sent_early({"bsp", threads, steps}), 0) << threads;
    EXPECT_EQ(stages_sent_early({"blocking-forloop", threads, steps}), 0) << threads;
  }
  for (const char* variant : {"persistent", "task-sentinel"}) {
    Watch watch{variant, 1, steps};
    watch.has_instant_network = true;
    EXPECT_EQ(stages_sent_early(watch), steps - 1) << variant;

    // The second thread stays in a sheltered tile until the sending has started, and the primary
    // thread leaves it one.
    const Watched planned = run_watched({variant});
    watch.threads = 2;
    watch.on_begin = [&](const Event& event, Gates& gates) {
      const auto is_held = [&](const Event& other) {
        return other.is(Activity::advect, event.stage) && is_sheltered(planned, other.tile);
      };
      if (!is_held(event) || event.stage == steps - 1) return;
      if (event.thread == 1) return gates.wait_until_begun(any(Activity::send, event.stage + 1));
      gates.wait_until_begun(
          [&](const Event& other) { return other.thread == 1 && is_held(other); });
    };
    EXPECT_EQ(stages_sent_early(watch), steps - 1) << variant << " on two threads";
  }
}

TEST(Persistent, AdvectsEveryTileThatNeedsNoMessageWhileTheReceivesAreHeldBack) {
  const Plan plan = run_watched({"persistent"}).plan;
  const auto independent = static_cast<int>(std::ranges::count_if(
      plan.windows, [](const Window& window) { return window.receives.empty(); }));
  ASSERT_GT(independent, 0);
  for (const int threads : {1, 3}) {
    EXPECT_EQ(boxes_advected_while_held({"persistent", threads}, independent, 1min), independent);
  }
}

TEST(Persistent, AThreadTakesAnothersTilesOnlyWhenItsOwnAreDone) {
  Watch watch{"persistent", 2, 3};
  watch.on_begin = [](const Event& event, Gates& gates) {
    if (event.activity != Activity::advect || event.thread == 0) return;
    gates.wait_until_begun([&](const Event& other) {
      return other.is(Activity::advect, event.stage) && other.thread != home_thread(other);
    });
  };
  const Watched run = run_watched(watch);
  int taken_over = 0;
  for (StageIndex stage = 0; stage < 3; ++stage) {
    bool has_left_home[2] = {};
    for (const Event& event : run.of(Activity::advect, stage)) {
      if (event.thread != home_thread(event)) {
        has_left_home[event.thread] = true;
        ++taken_over;
      } else if (is_sheltered(run, event.tile)) {
        EXPECT_FALSE(has_left_home[event.thread]) << "tile " << event.tile;
      }
    }
  }
  EXPECT_GT(taken_over, 0);
}

TEST(Persistent, EvaluatesTheDriveAndSendsWhileTheReductionIsUnderWay) {
  int started = 0;
  Watch watch{"persistent", 1, 3, {.on_started_reduction = [&] { ++started; }}};
  watch.overrides = {"field.external=0.1*sin(k*x - t)", "parallel.decomposition=strips"};
  const Watched run = run_watched(watch);
  EXPECT_EQ(started, watch.steps);
  for (StageIndex stage = 1; stage < watch.steps; ++stage) {
    const Event reduction = run.of(Activity::reduce, stage).at(0);
    for (const Event& event :
         {run.of(Activity::evaluate_drive, stage).at(0), run.of(Activity::send, stage).back(),
          run.of(Activity::wait_sends, stage - 1).at(0)}) {
      EXPECT_TRUE(reduction.begin <= event.begin && event.end <= reduction.end)
          << name_of(event.activity);
    }
  }
}

/// How many threads do an activity for the second stage.
std::size_t threads_in(const Watched& run, Activity activity) {
  std::set<int> threads;
  for (const Event& event : run.of(activity, 1)) threads.insert(event.thread);
  return threads.size();
}

TEST(Persistent, AloneSharesTheWorkBetweenStagesAndOnlyOnAWideGrid) {
  for (const std::string solver : spellings(FieldSolver{})) {
    const auto run = [&](std::string_view variant, const std::string& points) {
      return run_watched({variant,
                          4,
                          2,
                          {},
                          {"field.solver=" + solver, "space.points=" + points, "time.dt=1e-3",
                           "field.external=0.1*sin(k*x - t)", "parallel.decomposition=strips"}});
    };
    const Watched wide = run("persistent", "1024");
    const Watched narrow = run("persistent", "96");
    const Watched papers = run("forloop-last", "1024");
    for (const Activity activity :
         {Activity::merge_sums, Activity::evaluate_drive, Activity::find_charge,
          Activity::prepare_advection, Activity::diagnostics}) {
      SCOPED_TRACE(solver + ", " + std::string(name_of(activity)));
      // The primary thread is left to the messages.
      EXPECT_EQ(threads_in(wide, activity), 3);
      EXPECT_EQ(threads_in(narrow, activity), 1);
      EXPECT_EQ(threads_in(papers, activity), 1);
    }
  }
}

}  // namespace
}  // namespace vlasotile::trial
