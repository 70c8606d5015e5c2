#include "variants/requirements.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <functional>
#include <thread>

#include "base/errors.hpp"
#include "base/threads.hpp"

namespace vlasotile {
namespace {

/// Runs `submit`, and then its tasks, on the primary thread of a team whose other threads take
/// none. Returns false without doing so if the runtime gives a team of one, which queues nothing.
bool run_with_team_parked(const std::function<void()>& submit) {
  // libomp would print a warning of its own.
  if (omp_get_thread_limit() < 2) return false;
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

#ifdef KMP_VERSION_MAJOR

constexpr bool is_libomp = true;
#ifdef __clang__
constexpr bool is_old_libomp = __clang_major__ < 19;
#else
constexpr bool is_old_libomp = false;
#endif

bool configure_task_runtime() {
  const auto set_default = [](const char* variable, int value) {
    if (std::getenv(variable) == nullptr)
      kmp_set_defaults(fmt::format("{}={}", variable, value).c_str());
  };
  set_default("OMP_MAX_TASK_PRIORITY", highest_task_priority);
  // Past 256 ready tasks their creator would run new ones itself, and so put off its MPI calls.
  set_default("KMP_ENABLE_TASK_THROTTLING", 0);
  return true;
}

std::string_view openmp_runtime_name() { return "LLVM libomp"; }

#else

constexpr bool is_libomp = false;
constexpr bool is_old_libomp = false;

bool configure_task_runtime() { return std::getenv("OMP_MAX_TASK_PRIORITY") != nullptr; }

std::string_view openmp_runtime_name() { return "GNU libgomp"; }

#endif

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

RuntimeSupport runtime_support() {
  return {provided_thread_level(), team_size(), omp_get_max_task_priority(), is_libomp,
          is_old_libomp};
}

void require_support(const Variant& variant, const RuntimeSupport& support) {
  if (variant.detaches_tasks && !support.detach_is_safe) {
    throw InputError(fmt::format(
        "parallel.variant: \"{}\" detaches tasks, and {} may run their successors too early; use "
        "\"task-last\" or \"persistent\", or build with clang and libomp",
        variant.name, openmp_runtime_name()));
  }
  if (variant.detaches_tasks && support.detach_needs_team && support.threads == 1) {
    throw InputError(fmt::format(
        "parallel.variant: \"{}\" detaches tasks, which libomp before 19 cannot do on one thread; "
        "set OMP_NUM_THREADS to 2 or more, or use \"task-last\" or \"persistent\"",
        variant.name));
  }
  // A lone thread makes every MPI call itself, whatever the variant.
  if (support.threads == 1 || support.thread_level >= variant.thread_level) return;
  const std::string remedy = support.thread_level >= ThreadLevel::funneled
                                 ? "use parallel.variant = \"task-funneled\" or \"persistent\""
                                 : "set OMP_NUM_THREADS=1, under which every variant works";
  throw InputError(fmt::format("parallel.variant: \"{}\" needs {}, but this MPI provides {}; {}",
                               variant.name, name_of(variant.thread_level),
                               name_of(support.thread_level), remedy));
}

std::vector<std::string> schedule_warnings(const Variant& variant, const VariantOptions& options,
                                           int tiles, const RuntimeSupport& support) {
  std::vector<std::string> warnings;
  // A lone thread's order does not come from the runtime's queue.
  const bool has_team = support.threads > 1;
  if (variant.priorities_used > support.max_task_priority) {
    warnings.push_back(fmt::format(
        "\"{}\" orders its tasks by priority, but the OpenMP runtime honours none above {}; set "
        "OMP_MAX_TASK_PRIORITY={}, or use parallel.variant = \"task-funneled\"",
        variant.name, support.max_task_priority, variant.priorities_used));
  } else if (variant.priorities_used > 0 && has_team && !runtime_honours_priorities()) {
    warnings.push_back(fmt::format(
        "\"{}\" orders its tasks by priority, but this {} ignores priorities; run with a later "
        "libomp, or use parallel.variant = \"task-funneled\"",
        variant.name, openmp_runtime_name()));
  }

  const int chunk = options.chunk.value_or(1);
  const int tasks = variant.tasks_per_tile * ((tiles + chunk - 1) / chunk);
  if (tasks == 0 || !has_team) return warnings;
  // No runtime that queues this many has a limit.
  const int tried = std::min(tasks, 1024 * support.threads);
  if (const int queued = tasks_that_runtime_queues(tried); queued < tried) {
    warnings.push_back(fmt::format(
        "\"{}\" submits up to {} tasks at a time, but {} queues only {} and makes the submitting "
        "thread run the rest, which delays its MPI calls; use a larger parallel.tile, or {}",
        variant.name, tasks, openmp_runtime_name(), queued,
        is_libomp ? "set KMP_ENABLE_TASK_THROTTLING=0" : "build with clang and libomp"));
  }
  return warnings;
}

}  // namespace vlasotile
