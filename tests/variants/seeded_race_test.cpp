// Schedules that are wrong on purpose. The search for races must report each, or it proves nothing.
#include <gtest/gtest.h>
#include <omp.h>

#include <atomic>
#include <thread>

#include "tests/solver/trial.hpp"
#include "variants/schedules.hpp"

namespace vlasotile::trial {
namespace {

/// Runs `work` in two tasks on two threads. Relaxed atomics make them meet, and order nothing.
template <typename Work>
void run_twice_unordered(Work work) {
  std::atomic<int> arrived = 0;
#pragma omp parallel num_threads(2)
#pragma omp masked
  for (int task = 0; task < 2; ++task) {
#pragma omp task shared(arrived, work)
    {
      const int place = arrived.fetch_add(1, std::memory_order_relaxed);
      while (arrived.load(std::memory_order_relaxed) < 2 + place) std::this_thread::yield();
      work();
      arrived.fetch_add(1, std::memory_order_relaxed);
    }
  }
}

void run_a_step(Schedule schedule) {
  const Case setup = small_case({"parallel.ghosts=alias"});
  const Communicator ranks = Communicator::world();
  omp_set_num_threads(2);
  TiledSolver solver(setup, ranks, schedule, kernels_of(setup));
  solver.advance_to(1, [](Step, const Diagnostics*) {});
  EXPECT_EQ(solver.step(), 1);
}

TEST(SeededRace, InAVerb) {
  run_a_step([](Span& span) {
    run_twice_unordered([&] { span.first().advect(0); });
    schedules::persistent(span);
  });
}

TEST(SeededRace, InAVariantsOwnLines) {
  run_a_step([](Span& span) {
    static volatile int unguarded = 0;
    run_twice_unordered([] { unguarded = unguarded + 1; });
    schedules::persistent(span);
  });
}

}  // namespace
}  // namespace vlasotile::trial
