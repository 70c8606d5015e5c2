#pragma once

#include "comm/communicator.hpp"
#include "run/console.hpp"

namespace vlasotile {

/// Collective. Unless OMP_NUM_THREADS is set, gives this rank one thread for each processor in its
/// share of the node and of any CPU quota, but no more than a grid of `points` can keep busy or
/// OMP_THREAD_LIMIT allows. Warns if threads share a processor.
void choose_thread_count(double points, const Communicator& ranks, Console& console);

/// Collective. The threads that `choose_thread_count` would give each of `planned_ranks` ranks on
/// the processors of `ranks`. The automatic tile size, and so the traffic, depends on this count.
[[nodiscard]] int planned_thread_count(double points, int planned_ranks, const Communicator& ranks);

}  // namespace vlasotile
