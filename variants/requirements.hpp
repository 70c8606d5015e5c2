#pragma once

#include <string>
#include <vector>

#include "variants/table.hpp"

namespace vlasotile {

/// What MPI and the OpenMP runtime give this process.
struct RuntimeSupport {
  ThreadLevel thread_level = ThreadLevel::single;
  int threads = 1;
  int max_task_priority = 0;
  /// libgomp may run a successor of a detached task before its event is fulfilled.
  bool detach_is_safe = true;
  /// libomp 14 and 16 abort at the next parallel region, once a team of one has detached a task.
  bool detach_needs_team = false;
};

/// The highest priority that any variant gives a task.
inline constexpr int highest_task_priority = 100;

/// Asks the runtime to honour priorities and to queue every task, unless the user's environment
/// says otherwise. Returns false if priorities can only come from OMP_MAX_TASK_PRIORITY being set
/// before the process starts, and it is not.
bool configure_task_runtime();

/// MPI must have been started.
[[nodiscard]] RuntimeSupport runtime_support();
/// "LLVM libomp" or "GNU libgomp".
[[nodiscard]] std::string_view openmp_runtime_name();

// The next two try what the OpenMP runtime does with tasks, since what it reports may be untrue.
// Call them outside any parallel region. They take the present number of threads, or two.

/// Whether a task of priority 1 overtakes others. libomp 14 takes priorities and ignores them.
[[nodiscard]] bool runtime_honours_priorities();

/// How many of `count` tasks the runtime queues before it makes their creator run one.
[[nodiscard]] int tasks_that_runtime_queues(int count);

/// Throws an InputError, which names a variant that works, if this one cannot run.
void require_support(const Variant& variant, const RuntimeSupport& support);

/// A line for each way in which the OpenMP runtime will change the variant's schedule on a rank of
/// so many tiles. It probes the runtime, and so is called outside any parallel region.
[[nodiscard]] std::vector<std::string> schedule_warnings(const Variant& variant,
                                                         const VariantOptions& options, int tiles,
                                                         const RuntimeSupport& support);

}  // namespace vlasotile
