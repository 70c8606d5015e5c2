#include "run/engine.hpp"

#include <fmt/format.h>

#include <new>
#include <utility>

#include "case/names.hpp"
#include "model/failures.hpp"
#include "reference/reference_solver.hpp"
#include "run/memory_estimate.hpp"
#include "solver/memory_limit.hpp"
#include "solver/moment_reduction.hpp"
#include "solver/require_memory.hpp"
#include "variants/requirements.hpp"
#include "variants/table.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile {
namespace {

std::unique_ptr<Stepper> checked_reference(const Case& setup, const InitialCondition& start,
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
  return make_reference_solver(setup, start);
}

std::string counted(int count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

Engine::Engine(const Case& setup, const InitialCondition& start, bool use_reference,
               const Communicator& ranks, Console& console)
    : setup_(setup), ranks_(ranks) {
  const Nanoseconds began = clock_now();
  try {
    if (use_reference) {
      stepper_ = checked_reference(setup, start, ranks);
    } else {
      start_tiled_solver(start, console);
    }
  } catch (const RunError& error) {
    // Nothing has been written yet.
    throw InputError(error.what());
  } catch (const std::bad_alloc&) {
    if (ranks.size() > 1) throw;
    throw InputError(out_of_memory);
  }
  const std::vector<SpeciesHealth> health = stepper_->health();
  for (int species = 0; !start.saved && species < std::ssize(health); ++species) {
    require_squarable(setup, species, health[species].initial.largest_value);
  }
  setup_seconds_ = 1e-9 * static_cast<double>(clock_now() - began);
}

void Engine::start_tiled_solver(const InitialCondition& start, Console& console) {
  const Variant& variant = variant_named(setup_.parallel.variant);
  const RuntimeSupport support = runtime_support();
  ranks_.run_and_share_errors([&] { require_support(variant, support); });
  simd_ = agreed_simd_level(setup_.parallel.simd, ranks_);
  const Layout layout = agreed_layout(setup_, ranks_);
  require_memory(tiled_solver_bytes(setup_, layout, ranks_.rank(), support.threads), "the grid",
                 "use fewer points or more nodes (--dry-run shows what a rank needs)", ranks_,
                 ranks_.node());
  auto tiled =
      std::make_unique<TiledSolver>(setup_, ranks_, variant.schedule, kernels_for(simd_), start);
  tiled_ = tiled.get();
  stepper_ = std::move(tiled);
  const auto own_tiles = std::ssize(layout.owners.tiles_of(ranks_.rank()));
  const auto most_tiles = static_cast<int>(ranks_.max(static_cast<double>(own_tiles)));
  if (!ranks_.is_root()) return;
  for (const std::string& warning :
       schedule_warnings(variant, setup_.parallel.options, most_tiles, support)) {
    console.warn(warning);
  }
}

std::string Engine::description() const {
  if (tiled_ == nullptr) return "the serial reference solver";
  const std::array<int, 2> tile = tiled_->layout().tile;
  return fmt::format("{} of {}, {}, {} x {} tiles, {}", counted(ranks_.size(), "rank"),
                     counted(tiled_->timeline().threads(), "thread"), setup_.parallel.variant,
                     tile[0], tile[1], name_of(simd_));
}

Summary Engine::summarise(Outcome outcome) const {
  Summary summary;
  summary.steps = stepper_->step();
  summary.ranks = ranks_.size();
  outcome.loop_seconds = ranks_.max(outcome.loop_seconds);
  outcome.checksum = stepper_->checksum();
  if (tiled_ != nullptr) {
    const auto busiest = [&](std::int64_t count) {
      return static_cast<std::int64_t>(ranks_.max(static_cast<double>(count)));
    };
    ParallelModes modes = setup_.parallel.modes;
    modes.reduction = effective_reduction(setup_, tiled_->layout());
    summary.threads = tiled_->timeline().threads();
    summary.parallel = {tiled_->layout().tile, simd_, modes, busiest(tiled_->traffic().messages),
                        busiest(tiled_->traffic().bytes)};
    const auto seconds = tiled_->timeline().phase_seconds(outcome.loop_seconds);
    for (int phase = 0; phase < phase_count; ++phase) {
      outcome.phases.push_back({static_cast<Phase>(phase), ranks_.min(seconds[phase]),
                                ranks_.sum(seconds[phase]) / ranks_.size(),
                                ranks_.max(seconds[phase])});
    }
  }
  outcome.setup_seconds = ranks_.max(setup_seconds_);
  outcome.peak_memory_bytes = ranks_.sum(static_cast<std::uint64_t>(peak_resident_bytes()));
  summary.outcome = std::move(outcome);
  return summary;
}

}  // namespace vlasotile
