#pragma once

#include <omp.h>
#include <sched.h>

#include <vector>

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

}  // namespace vlasotile
