// What makes `task-detach` and the priorities of Pereira et al. themselves.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>

#include "tests/variants/watched_run.hpp"
#include "variants/requirements.hpp"
#include "variants/stage_graph.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile::trial {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

/// Tile 0 reads message 0, and with tile 1 it supplies the one send. Tile 2 reads message 1. So the
/// nodes are: receive 0, receive 1, advect 0, pack 0, advect 1, pack 1, send, advect 2.
StageGraph small_graph() {
  Plan plan;
  plan.windows.resize(3);
  plan.windows[0].receives = {0};
  plan.windows[2].receives = {1};
  plan.receives.resize(2);
  plan.supplies = {{{0, 0}, {0, 1}}, {{0, 2}}, {}};
  plan.sends.emplace_back().parcels.resize(3);
  return {plan, plan, std::vector{0, 1, 2}};
}

std::vector<int> priorities(StageGraph graph, Priorities policy, bool was_sent = false) {
  graph.nodes()[6].was_sent = was_sent;
  graph.prioritise(policy, 10);
  std::vector<int> numbers;
  for (const StageGraph::Node& node : graph.nodes()) numbers.push_back(node.priority);
  return numbers;
}

TEST(StageGraph, EachPolicyGivesThePapersNumbers) {
  StageGraph graph = small_graph();
  EXPECT_THAT(graph.nodes()[6].inputs, ElementsAre(3, 5));
  EXPECT_THAT(priorities(graph, Priorities::none), ElementsAre(0, 0, 0, 0, 0, 0, 0, 0));
  EXPECT_THAT(priorities(graph, Priorities::sends), ElementsAre(0, 0, 0, 0, 0, 0, 1, 0));
  EXPECT_THAT(priorities(graph, Priorities::ancestors), ElementsAre(1, 0, 1, 1, 1, 1, 1, 0));
  EXPECT_THAT(priorities(graph, Priorities::distance), ElementsAre(7, 0, 8, 9, 8, 9, 10, 0));
}

TEST(StageGraph, LearningStartsFromNoneAndArrivesAtDistance) {
  const StageGraph graph = small_graph();
  EXPECT_EQ(priorities(graph, Priorities::learned), priorities(graph, Priorities::none));
  EXPECT_EQ(priorities(graph, Priorities::learned, true), priorities(graph, Priorities::distance));
}

TEST(TaskDetach, IsRefusedWhereDetachIsUnsafe) {
  const RuntimeSupport unsafe{ThreadLevel::multiple, 1, 100, false};
  EXPECT_THAT([&] { require_support(variant_named("task-detach"), unsafe); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("\"task-last\"")));
  EXPECT_NO_THROW(require_support(variant_named("task-last"), unsafe));
}

TEST(TaskDetach, IsRefusedOnOneThreadWhereTheRuntimeWouldAbort) {
  const Variant& variant = variant_named("task-detach");
  EXPECT_THAT(([&] { require_support(variant, {ThreadLevel::multiple, 1, 100, true, true}); }),
              testing::ThrowsMessage<InputError>(testing::HasSubstr("OMP_NUM_THREADS")));
  EXPECT_NO_THROW(require_support(variant, {ThreadLevel::multiple, 2, 100, true, true}));
}

class Detached : public testing::Test {
 protected:
  void SetUp() override {
    if (!runtime_support().detach_is_safe) GTEST_SKIP() << "this runtime refuses the variant";
  }

  /// Whether each of the first two stages had sent everything before its last quarter of tiles.
  /// The second thread is kept in a task of the test's own, so the order is the runtime's alone.
  static std::vector<bool> sends_early(const std::string& policy) {
    Watch watch{"task-detach", 2, 3, {}, {"parallel.priorities=" + policy, "parallel.tile=[32,6]"}};
    watch.has_instant_network = true;
    std::atomic<StageIndex> parked_in = -1;
    watch.on_begin = [&](const Event& event, Gates& gates) {
      if (event.activity != Activity::submit) return;
      const StageIndex stage = event.stage;
      Gates* const of_run = &gates;
      std::atomic<StageIndex>* const parked = &parked_in;
#pragma omp task firstprivate(stage, of_run, parked)
      {
        *parked = stage;
        of_run->wait_until_begun(any(Activity::advect, stage), 2 * tiles);
      }
      gates.wait_until([&] { return parked_in == stage; });
    };
    const Watched run = run_watched(watch);
    std::vector<bool> early;
    for (const StageIndex stage : {0, 1}) {
      const std::vector<Event> advected = run.of(Activity::advect, stage);
      early.push_back(run.of(Activity::send, stage + 1).back().begin <
                      advected[advected.size() * 3 / 4].begin);
    }
    return early;
  }
};

TEST_F(Detached, NoThreadBlocksOnAMessageThatIsHeldBack) {
  const Plan plan = run_watched({"task-detach"}).plan;
  const auto independent = static_cast<int>(std::ranges::count_if(
      plan.windows, [](const Window& window) { return window.receives.empty(); }));
  for (int threads = runtime_support().detach_needs_team ? 2 : 1; threads <= 2; ++threads) {
    EXPECT_EQ(boxes_advected_while_held({"task-detach", threads}, independent, 1min), independent);
  }
}

TEST_F(Detached, DistanceSendsEarlyAndLearningDoesFromTheSecondStep) {
  if (!runtime_honours_priorities()) GTEST_SKIP() << "this runtime ignores priorities";
  EXPECT_THAT(sends_early("distance"), ElementsAre(true, true));
  EXPECT_THAT(sends_early("learned"), ElementsAre(false, true));
  EXPECT_THAT(sends_early("none"), ElementsAre(false, false));
}

}  // namespace
}  // namespace vlasotile::trial
