#pragma once

#include "comm/communicator.hpp"
#include "run/console.hpp"

namespace vlasotile {

/// Collective. Unless OMP_NUM_THREADS is set, gives this rank a thread for each processor of its
/// fair share, within any CPU quota, but no more than a grid of `points` can keep busy or
/// OMP_THREAD_LIMIT allows. Warns if threads share a processor.
void choose_thread_count(double points, const Communicator& ranks, Console& console);

/// Collective. What `choose_thread_count` would give each of `planned_ranks` ranks on the
/// processors of `ranks`. The automatic tile, and so the traffic, depends on it.
[[nodiscard]] int planned_thread_count(double points, int planned_ranks, const Communicator& ranks);

}  // namespace vlasotile
