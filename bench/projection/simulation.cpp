#include "bench/projection/simulation.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdio>
#include <functional>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>

#include "bench/projection/network.hpp"
#include "bench/projection/rank.hpp"
#include "planning/choose_layout.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile::projection {
namespace {

namespace s4u = simgrid::s4u;

struct Job {
  RankWork work;
  ReductionWork reduction;
};

/// Flows share links fairly, with none of the corrections that SimGrid makes for TCP.
s4u::Engine* start_engine() {
  xbt_log_control_set("root.thres:warning");
  auto* engine = new s4u::Engine("projection");
  for (const char* setting :
       {"network/model:CM02", "network/crosstraffic:0", "contexts/stack-size:256"}) {
    s4u::Engine::set_config(setting);
  }
  return engine;
}

StepTime run_engine(const Case& setup, const Machine& machine, const std::vector<Job>& jobs,
                    int steps) {
  const s4u::Engine* engine = start_engine();
  const std::vector<s4u::Host*> hosts = build_fat_tree(machine);
  const int ranks = machine.ranks();
  StepTime mean;
  int finished = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    s4u::Actor::create("rank", hosts[rank / machine.ranks_per_node], [&, rank] {
      const Job& job = jobs[rank];
      const StepTime own = run_rank(setup, machine, job.work, job.reduction, rank, steps);
      mean.tiles += own.tiles / ranks;
      mean.reduction += own.reduction / ranks;
      mean.field += own.field / ranks;
      ++finished;
    });
  }
  engine->run();
  if (finished < ranks) throw RunError("the simulated ranks are deadlocked");
  return mean;
}

/// SimGrid allows one engine and platform per process, so each simulation runs in a child.
StepTime in_child_process(const std::function<StepTime()>& work) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw RunError("cannot open a pipe to the simulation");
  StepTime time;
  std::fflush(nullptr);  // Or the child would print what is buffered a second time.
  const pid_t child = fork();
  if (child == 0) {
    try {
      time = work();
      _exit(write(ends[1], &time, sizeof time) < 0 ? 1 : 0);
    } catch (const std::exception& error) {
      fmt::print(stderr, "{}\n", error.what());
      _exit(1);
    }
  }
  close(ends[1]);
  const bool answered = read(ends[0], &time, sizeof time) == sizeof time;
  close(ends[0]);
  if (child > 0) waitpid(child, nullptr, 0);
  if (!answered) throw RunError("the simulation ended without a result");
  return time;
}

}  // namespace

StepTime simulate(const Case& setup, const Machine& machine, int steps) {
  if (!std::has_single_bit(static_cast<unsigned>(machine.ranks()))) {
    throw InputError(
        fmt::format("the modelled collectives cannot run on {} nodes of {} ranks; make both powers "
                    "of two",
                    machine.nodes, machine.ranks_per_node));
  }
  const Layout layout = choose_layout(setup, machine.ranks(), machine.threads);
  std::vector<Job> jobs;
  jobs.reserve(machine.ranks());
  for (int rank = 0; rank < machine.ranks(); ++rank) {
    jobs.push_back({{setup, layout, rank}, {setup, layout, rank, machine.threads}});
  }
  return in_child_process([&] { return run_engine(setup, machine, jobs, steps); });
}

/// By false position: a step's time rises with the cost of a tile, in a few straight pieces.
double calibrate(const Case& setup, Machine machine, double step_seconds) {
  struct Guess {
    double cost;
    double excess;
  };
  const auto guess = [&](double cost) {
    machine.tile_seconds = cost;
    return Guess{cost, simulate(setup, machine).total() - step_seconds};
  };
  Guess low = guess(0);
  if (low.excess >= 0) {
    throw InputError(fmt::format(
        "even with tiles that cost nothing a step takes over the {:.3g} ms to be matched; describe "
        "a faster machine",
        1e3 * step_seconds));
  }
  // At this cost the tiles alone, evenly shared, fill the step.
  Guess high =
      guess(step_seconds * machine.ranks() * machine.threads * tile_points / grid_points(setup));
  for (int round = 0; round < 100; ++round) {
    const Guess next =
        guess(low.cost - low.excess * (high.cost - low.cost) / (high.excess - low.excess));
    if (std::abs(next.excess) < 1e-4 * step_seconds) return next.cost;
    (next.excess < 0 ? low : high) = next;
  }
  throw RunError("the calibration does not converge");
}

}  // namespace vlasotile::projection
