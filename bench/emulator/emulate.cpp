// The program, with its real variants, OpenMP runtime and MPI, but with kernels that only sleep. So
// many threads can be studied on few cores; see docs/emulation.md. The linker takes the definitions
// here in place of those in kernels/dispatch.cpp and run/processors.cpp.
#include <fmt/format.h>
#include <omp.h>

#include <cmath>

#include "bench/emulator/costs.hpp"
#include "bench/emulator/sample.hpp"
#include "kernels/dispatch.hpp"
#include "run/processors.hpp"

namespace vlasotile {

namespace baseline {
extern const Kernels kernels;
}

namespace {

using bench::costs;
using bench::spend;

/// Every moment is zero, and so is the field.
Kernels sleeping_kernels() {
  Kernels kernels = baseline::kernels;
  kernels.kick_drift = kernels.unsplit = [](const Advection& job) {
    const auto points = static_cast<double>(job.target.box.points() - job.hole.points());
    spend(costs().seconds_per_point * points);
  };
  kernels.sum_kicked = [](const Advection&, const RowSums&) { return 0.0; };
  kernels.count_loss = [](const LossJob&) { return false; };
  kernels.add_columns = [](const TargetBlock&, const ColumnSums&) {};
  kernels.least = [](const double*, int) { return 0.0; };
  return kernels;
}

/// Adds its stated cost to the end of an activity. For a reduction that is after the real one, and
/// so after the last rank has come to it.
Timeline::Observer stated_delays(int machine_ranks) {
  const double rounds = std::ceil(std::log2(machine_ranks));
  return [rounds](const TraceEvent& event, bool ends) {
    if (!ends) return;
    if (phase_of(event.activity) == Phase::packing) spend(costs().seconds_per_copy);
    if (event.activity == Activity::reduce) spend(rounds * costs().seconds_per_round);
    if (event.activity == Activity::solve_field) spend(costs().seconds_per_solve);
  };
}

}  // namespace

std::vector<Simd> available_simd_levels() { return {Simd::baseline}; }

const Kernels& kernels_for(Simd /*level*/) {
  static const Kernels kernels = sleeping_kernels();
  return kernels;
}

bool choose_thread_count(double /*points*/, const Communicator& ranks, Console& console) {
  ranks.run_and_share_errors(bench::read_costs);
  console.say(fmt::format("emulated: the kernels sleep {:g} s a point, and f means nothing",
                          costs().seconds_per_point));
  return false;
}

void fit_to_machine(Case& setup, RunSettings& settings, const Communicator& ranks,
                    Console& console) {
  choose_thread_count(grid_points(setup), ranks, console);
  clock_slowdown = costs().slowdown;
  const int machine_ranks = costs().machine_ranks.value_or(ranks.size());
  if (machine_ranks != ranks.size()) {
    bench::shrink_to_sample(setup, machine_ranks, ranks.size(), omp_get_max_threads());
  }
  settings.timeline_observer = stated_delays(machine_ranks);
}

int planned_thread_count(double /*points*/, int /*planned_ranks*/, const Communicator& /*ranks*/) {
  return omp_get_max_threads();
}

}  // namespace vlasotile
