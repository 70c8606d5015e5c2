// The program, with its real variants, OpenMP runtime and MPI, but with kernels that only sleep,
// for VLASOTILE_EMULATED_SECONDS_PER_POINT a point. So many threads can be studied on few cores.
// The linker takes the definitions here in place of those in kernels/dispatch.cpp and
// run/processors.cpp.
#include <fmt/format.h>
#include <omp.h>
#include <sys/prctl.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "kernels/dispatch.hpp"
#include "run/processors.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile {

namespace baseline {
extern const Kernels kernels;
}

namespace {

using Seconds = std::chrono::duration<double>;

Seconds cost_of_point{};

Seconds stated_cost() {
  const char* text = std::getenv("VLASOTILE_EMULATED_SECONDS_PER_POINT");
  char* end = nullptr;
  const double seconds = text == nullptr ? 0 : std::strtod(text, &end);
  if (seconds > 0 && seconds <= 1 && *end == '\0') return Seconds(seconds);
  throw InputError(
      "set VLASOTILE_EMULATED_SECONDS_PER_POINT to the time that a kernel is to take for a point, "
      "such as 1.5e-7");
}

/// A thread wakes some microseconds late. It sleeps that much less next time, within reason.
void sleep_in_place_of(const Advection& job) {
  constexpr Seconds most_credit(100e-6);
  [[maybe_unused]] thread_local const int precise_timers = prctl(PR_SET_TIMERSLACK, 1);
  thread_local Seconds credit{};
  const Seconds owed = cost_of_point * (job.target.box.points() - job.hole.points()) - credit;
  const auto start = std::chrono::steady_clock::now();
  std::this_thread::sleep_for(owed);
  credit = std::min<Seconds>(std::chrono::steady_clock::now() - start - owed, most_credit);
}

/// Every moment is zero, and so is the field.
Kernels sleeping_kernels() {
  Kernels kernels = baseline::kernels;
  kernels.kick_drift = kernels.unsplit = sleep_in_place_of;
  kernels.sum_kicked = [](const Advection&, const RowSums&) { return 0.0; };
  kernels.add_columns = [](const TargetBlock&, const ColumnSums&) {};
  kernels.least = [](const double*, int) { return 0.0; };
  return kernels;
}

}  // namespace

std::vector<Simd> available_simd_levels() { return {Simd::baseline}; }

const Kernels& kernels_for(Simd /*level*/) {
  static const Kernels kernels = sleeping_kernels();
  return kernels;
}

void choose_thread_count(double /*points*/, const Communicator& ranks, Console& console) {
  ranks.run_and_share_errors([] { cost_of_point = stated_cost(); });
  console.say(fmt::format("emulated: the kernels sleep {:g} s a point, and f means nothing",
                          cost_of_point.count()));
}

int planned_thread_count(double /*points*/, int /*planned_ranks*/, const Communicator& /*ranks*/) {
  return omp_get_max_threads();
}

}  // namespace vlasotile
