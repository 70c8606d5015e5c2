#include "tests/variants/watched_run.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <iterator>
#include <optional>
#include <string>
#include <utility>

#include "base/threads.hpp"

namespace vlasotile::trial {
namespace {

/// While it lives, libomp's idle threads keep looking for tasks. One that has gone to sleep is not
/// woken for every new task, which a gate may count on.
class ThreadsStayAwake {
#ifdef KMP_VERSION_MAJOR
 public:
  ThreadsStayAwake() { kmp_set_blocktime(100000); }
  ThreadsStayAwake(const ThreadsStayAwake&) = delete;
  ThreadsStayAwake& operator=(const ThreadsStayAwake&) = delete;
  ~ThreadsStayAwake() {
    kmp_set_blocktime(milliseconds_before_);
    // The team takes the setting over at the start of a region.
    parallel_for(0, omp_get_max_threads(), {});
  }

 private:
  int milliseconds_before_ = kmp_get_blocktime();
#endif
};

Timeline::Observer observer_for(const Watch& watch, Gates& gates) {
  return [&watch, &gates](const TraceEvent& traced, bool ends) {
    const Event event{traced, omp_get_thread_num()};
    const bool has_sent = event.is(Activity::send, 0) || event.activity == Activity::reduce;
    if (ends && has_sent && watch.has_instant_network) deliver_messages();
    gates.note(event, ends);
    if (const auto& hook = ends ? watch.on_end : watch.on_begin) hook(event, gates);
  };
}

}  // namespace

const Kernels& hooked_kernels(const Case& setup, std::function<void(const Advection&)> before) {
  static const Kernels* real = nullptr;
  static std::function<void(const Advection&)> hook;
  static Kernels hooked;
  real = &kernels_of(setup);
  hook = std::move(before);
  hooked = *real;
  if (!hook) return hooked;
  hooked.kick_drift = [](const Advection& job) {
    hook(job);
    real->kick_drift(job);
  };
  hooked.unsplit = [](const Advection& job) {
    hook(job);
    real->unsplit(job);
  };
  return hooked;
}

std::vector<Event> Watched::of(Activity activity) const {
  std::vector<Event> found;
  std::ranges::copy_if(events, std::back_inserter(found),
                       [&](const Event& event) { return event.activity == activity; });
  return found;
}

std::vector<Event> Watched::of(Activity activity, StageIndex stage) const {
  std::vector<Event> found = of(activity);
  std::erase_if(found, [&](const Event& event) { return event.stage != stage; });
  return found;
}

Watched run_watched(const Watch& watch, std::function<void(const Advection&)> before_advection) {
  const std::string steps = std::to_string(watch.steps);
  const Case setup = small_case(
      Overrides{"space.points=192", "species.electrons.v_points=96", "parallel.tile=[32,12]",
                "time.dt=0.005", "scheme.method=unsplit", "species.electrons.v_boundary=periodic",
                "time.steps=" + steps, "output.trace_steps=[1," + steps + "]",
                "parallel.variant=" + std::string(watch.variant)} +
      watch.overrides);
  const Communicator ranks = Communicator::world();
  TiledSolver solver =
      make_solver(setup, ranks, watch.threads, &hooked_kernels(setup, std::move(before_advection)));
  Gates gates;
  solver.timeline().observe(observer_for(watch, gates));
  {
    std::optional<ThreadsStayAwake> awake;
    if (watch.on_begin || watch.on_end || watch.mpi.holds_receives) awake.emplace();
    const HookedMpi hooked(watch.mpi);
    solver.advance_to(watch.steps, [](Step, const Diagnostics*) {});
  }
  Watched result{{}, solver.advector().fit_halo().plans().plans.front(), solver.settle_shares()};
  for (int thread = 0; thread < solver.timeline().threads(); ++thread) {
    for (const TraceEvent& event : solver.timeline().events(thread)) {
      result.events.push_back({event, thread});
    }
  }
  std::ranges::sort(result.events, {}, &Event::begin);
  return result;
}

int boxes_advected_while_held(Watch watch, int boxes, std::chrono::milliseconds patience) {
  using Clock = std::chrono::steady_clock;
  std::atomic<int> advected = 0;
  std::optional<Clock::time_point> deadline;
  int at_release = -1;
  watch.mpi.holds_receives = [&] {
    if (!deadline) deadline = Clock::now() + patience;
    if (at_release < 0 && (advected >= boxes || Clock::now() > *deadline)) at_release = advected;
    return at_release < 0;
  };
  (void)run_watched(watch, [&](const Advection&) { ++advected; });
  return at_release;
}

}  // namespace vlasotile::trial
