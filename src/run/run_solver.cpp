#include "run/run_solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <new>
#include <numeric>
#include <utility>

#include "base/choices.hpp"
#include "base/errors.hpp"
#include "base/resource_limits.hpp"
#include "comm/resources.hpp"
#include "kernels/dispatch.hpp"
#include "moments/moment_reduction.hpp"
#include "reference/reference_solver.hpp"
#include "run/memory_estimate.hpp"
#include "run/report.hpp"
#include "variants/requirements.hpp"
#include "variants/table.hpp"

namespace vlasotile {
namespace {

std::unique_ptr<Stepper> checked_reference(const Case& setup, const InitialCondition& initial,
                                           const Communicator& ranks) {
  if (ranks.size() > 1) {
    throw InputError(fmt::format(
        "--reference is serial, but {} ranks were started; run it without mpirun", ranks.size()));
  }
  if (setup.output.trace_steps) {
    throw InputError(
        "output.trace_steps: the reference solver has no schedule to trace; drop this key or "
        "--reference");
  }
  require_memory(reference_solver_bytes(setup), "the reference solver", "use fewer points", ranks,
                 ranks);
  return make_reference_solver(setup, initial);
}

RunSolver checked_tiled_solver(const Case& setup, const InitialCondition& initial,
                               const Communicator& ranks, Console& console) {
  const Variant& variant = variant_named(setup.parallel.variant);
  const RuntimeSupport support = runtime_support();
  ranks.run_and_share_errors([&] { require_support(variant, support); });
  const Simd simd = agreed_simd_level(setup.parallel.simd, ranks);
  const Layout layout = agreed_layout(setup, ranks);
  require_memory(tiled_solver_bytes(setup, layout, ranks.rank(), support.threads), "the grid",
                 "use fewer points or more nodes (--dry-run shows what a rank needs)", ranks,
                 ranks.node());
  auto tiled =
      std::make_unique<TiledSolver>(setup, ranks, variant.schedule, kernels_for(simd), initial);
  const auto own_tiles = std::ssize(layout.owners.tiles_of(ranks.rank()));
  const auto most_tiles = static_cast<int>(ranks.max(static_cast<double>(own_tiles)));
  if (ranks.is_root()) {
    for (const std::string& warning :
         schedule_warnings(variant, setup.parallel.options, most_tiles, support)) {
      console.warn(warning);
    }
  }
  TiledSolver* const view = tiled.get();
  return {std::move(tiled), view, simd};
}

/// Collective.
ByShare<double> shares_of(TiledSolver& solver, double loop_seconds, const Communicator& ranks) {
  ByShare<double> shares = solver.settle_shares();
  ranks.sum_in_place(shares);
  for (double& share : shares) share = std::max(0.0, share / ranks.size() / loop_seconds);
  shares.of(Share::other) = std::max(0.0, 1 - std::reduce(shares.begin(), shares.end()));
  return shares;
}

}  // namespace

std::vector<ProcessorSet> processors_seen(const RunSolver& solver, double least_busy_seconds) {
  if (solver.tiled == nullptr) {
    std::vector<ProcessorSet> of_thread(1);
    add_present_processor(of_thread.front());
    return of_thread;
  }
  const Timeline& timeline = solver.tiled->timeline();
  std::vector<ProcessorSet> of_threads(timeline.threads());
  for (int thread = 0; thread < timeline.threads(); ++thread) {
    if (seconds_of(timeline.spent_by(thread)) < least_busy_seconds) continue;
    of_threads[thread] = timeline.processors(thread);
  }
  return of_threads;
}

RunSolver make_solver(const Case& setup, const InitialCondition& initial, bool use_reference,
                      const Communicator& ranks, Console& console) {
  const Nanoseconds began = clock_now();
  RunSolver solver;
  try {
    solver = use_reference ? RunSolver{checked_reference(setup, initial, ranks)}
                           : checked_tiled_solver(setup, initial, ranks, console);
  } catch (const RunError& error) {
    // Nothing has been written yet.
    throw InputError(error.what());
  } catch (const std::bad_alloc&) {
    if (ranks.size() > 1) throw;
    throw InputError(out_of_memory);
  }
  solver.setup_seconds = seconds_of(clock_now() - began);
  return solver;
}

std::string describe_solver(const RunSolver& solver, const Case& setup, int ranks) {
  if (solver.tiled == nullptr) return "the serial reference solver";
  const std::array<int, 2> tile = solver.tiled->layout().tile;
  return fmt::format("{} of {}, {}, {} x {} tiles, {}", counted(ranks, "rank"),
                     counted(solver.tiled->timeline().threads(), "thread"), setup.parallel.variant,
                     tile[0], tile[1], name_of(solver.simd));
}

Summary summarise(const RunSolver& solver, Outcome outcome, const Case& setup,
                  const Communicator& ranks) {
  Summary summary;
  summary.steps = solver.stepper->step();
  summary.ranks = ranks.size();
  outcome.loop_seconds = ranks.max(outcome.loop_seconds);
  outcome.checksum = solver.stepper->checksum();
  if (solver.tiled != nullptr) {
    const auto busiest = [&](std::int64_t count) {
      return static_cast<std::int64_t>(ranks.max(static_cast<double>(count)));
    };
    ParallelModes modes = setup.parallel.modes;
    modes.reduction =
        effective_reduction(solver.tiled->layout(), modes.reduction, setup.field.solver);
    summary.threads = solver.tiled->timeline().threads();
    summary.parallel = {solver.tiled->layout().tile, solver.simd, modes,
                        busiest(solver.tiled->advector().traffic().messages),
                        busiest(solver.tiled->advector().traffic().bytes)};
    const std::uint64_t copied_bytes = sizeof(double) * solver.tiled->advector().copied_values();
    outcome.copied_bytes_per_step =
        ranks.sum(copied_bytes) / std::max<Step>(outcome.steps_taken, 1);
    outcome.serial_solve_seconds =
        ranks.min(seconds_of(solver.tiled->timeline().spent_in(Activity::solve_field)));
    const auto seconds = solver.tiled->timeline().phase_seconds(outcome.loop_seconds);
    for (int phase = 0; phase < phase_count; ++phase) {
      outcome.phases.push_back({static_cast<Phase>(phase), ranks.min(seconds[phase]),
                                ranks.sum(seconds[phase]) / ranks.size(),
                                ranks.max(seconds[phase])});
    }
    if (outcome.steps_taken > 0)
      outcome.shares = shares_of(*solver.tiled, outcome.loop_seconds, ranks);
  }
  outcome.provenance = gather_provenance(processors_seen(solver), ranks);
  outcome.output_seconds = ranks.max(outcome.output_seconds);
  outcome.total_seconds = ranks.max(outcome.total_seconds);
  outcome.setup_seconds = ranks.max(solver.setup_seconds);
  outcome.peak_memory_bytes = ranks.sum(static_cast<std::uint64_t>(peak_resident_bytes()));
  summary.outcome = std::move(outcome);
  return summary;
}

}  // namespace vlasotile
