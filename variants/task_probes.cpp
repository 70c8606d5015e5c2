#include "variants/task_probes.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <thread>

namespace vlasotile {
namespace {

/// Runs `submit`, and then its tasks, on the primary thread of a team whose other threads take
/// none. Returns false without doing so if the runtime gives a team of one, which queues nothing.
bool run_with_team_parked(const std::function<void()>& submit) {
  std::atomic<bool> is_done = false;
  bool has_team = false;
#pragma omp parallel num_threads(std::max(2, omp_get_max_threads()))
  {
#pragma omp masked
    {
      has_team = omp_get_num_threads() > 1;
      if (has_team) submit();
#pragma omp taskwait
      is_done = true;
    }
    while (!is_done) std::this_thread::yield();
  }
  return has_team;
}

}  // namespace

bool runtime_honours_priorities() {
  // The urgent task is the middle one, so that neither a queue nor a stack runs it first.
  int first_priority = -1;
  int* const first = &first_priority;
  const bool was_tried = run_with_team_parked([first] {
    for (const int priority : {0, 1, 0}) {
#pragma omp task priority(priority) firstprivate(first, priority)
      if (*first < 0) *first = priority;
    }
  });
  return was_tried ? first_priority == 1 : omp_get_max_task_priority() > 0;
}

int tasks_that_runtime_queues(int count) {
  int queued = count;
  int started = 0;
  run_with_team_parked([&] {
    int* const counter = &started;
    for (int task = 0; task < queued; ++task) {
#pragma omp task firstprivate(counter)
      ++*counter;
      if (started > 0) queued = task;
    }
  });
  return queued;
}

}  // namespace vlasotile
