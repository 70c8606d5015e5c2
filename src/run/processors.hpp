#pragma once

#include <omp.h>
#include <sched.h>

#include <vector>

#include "comm/communicator.hpp"
#include "run/run.hpp"

namespace vlasotile {

/// The processors that this process may use; none if the machine has more than a cpu_set_t holds.
/// An OpenMP runtime that binds threads may have pinned the caller to one of its places, so the
/// other places count too.
[[nodiscard]] inline cpu_set_t allowed_processors() {
  cpu_set_t allowed{};
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return {};
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> processors(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, processors.data());
    for (const int processor : processors) CPU_SET(processor, &allowed);
  }
  return allowed;
}

/// Collective. Unless OMP_NUM_THREADS is set, gives this rank one thread for each processor in its
/// share of the node and of any CPU quota, but no more than a grid of `points` can keep busy or
/// OMP_THREAD_LIMIT allows. Warns, and returns false, if there are more threads than processors.
bool choose_thread_count(double points, const Communicator& ranks, Console& console);

/// Collective. What the program does before a run on the tiled solver: it chooses the thread count.
/// bench/emulate does more.
void fit_to_machine(Case& setup, RunSettings& settings, const Communicator& ranks,
                    Console& console);

/// Collective. The threads that `choose_thread_count` would give each of `planned_ranks` ranks on
/// the processors of `ranks`. The automatic tile size, and so the traffic, depends on this count.
[[nodiscard]] int planned_thread_count(double points, int planned_ranks, const Communicator& ranks);

}  // namespace vlasotile
