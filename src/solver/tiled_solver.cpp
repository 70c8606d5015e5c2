#include "solver/tiled_solver.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "case/names.hpp"
#include "model/checksum.hpp"
#include "model/failures.hpp"
#include "model/largest_magnitude.hpp"
#include "model/scales.hpp"
#include "solver/flush_denormals.hpp"
#include "solver/parallel_for.hpp"
#include "solver/profile_sums.hpp"
#include "solver/require_memory.hpp"
#include "solver/solver_state.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile {
namespace {

/// Collective. Replaces `halo` with one for `reaches`, or throws and leaves none.
void build_halo_or_throw(SolverState& state, std::vector<Reach> reaches, const ParallelModes& modes,
                         std::optional<Halo>& halo) {
  const Communicator& ranks = state.ranks;
  halo.reset();
  require_memory(bookkeeping_bytes(state.layout, reaches, ranks.rank()), "the plans of the tiles",
                 "use a larger parallel.tile or a smaller time.dt", ranks, state.node);
  std::optional<HaloPlans> plans;
  ranks.run_and_share_errors(
      [&] { plans.emplace(state.layout, std::move(reaches), modes, ranks.rank()); });
  require_memory(plans.value().bytes(state.setup.scheme.method, state.threads), "the ghost buffers",
                 "use a smaller time.dt, parallel.ghosts = \"alias\" or more nodes", ranks,
                 state.node);
  ranks.run_and_share_errors([&] {
    state.advector.make_room(plans.value());
    halo.emplace(std::move(plans).value(), state.layout, state.tiles, ranks);
  });
}

/// A lack of memory leaves f as it is, and so at a whole step the run can be saved.
void build_halo(SolverState& state, std::vector<Reach> reaches, const ParallelModes& modes,
                std::optional<Halo>& halo) {
  try {
    build_halo_or_throw(state, std::move(reaches), modes, halo);
  } catch (const std::runtime_error& error) {
    if (state.stages.place_in_step(state.stage) == 0) throw ResumableError(error.what());
    throw RunError(error.what());
  }
}

std::vector<LocalDistribution> distributions_in(const SolverState& state, int buffer) {
  const TileStore& tiles = state.tiles;
  std::vector<LocalDistribution> f(state.setup.species.size());
  for (int species = 0; species < std::ssize(f); ++species) {
    f[species] = {tiles.owned(species),
                  [&tiles, species, buffer](const Box& part, std::span<double> values) {
                    tiles.read(species, part, buffer, values);
                  }};
  }
  return f;
}

}  // namespace

TiledSolver::TiledSolver(const Case& setup, const Communicator& ranks, Schedule schedule,
                         const Kernels& kernels, const InitialCondition& start)
    : state_(std::make_unique<SolverState>(setup, start, ranks, kernels)), schedule_(schedule) {
  try {
    prepare_span();
  } catch (const RunError& error) {
    throw InputError(error.what());
  }
}

TiledSolver::~TiledSolver() = default;

Step TiledSolver::step() const { return state_->stages.step_before(state_->stage); }
const Layout& TiledSolver::layout() const { return state_->layout; }
const HaloPlans& TiledSolver::plans() const { return state_->halo.value().plans(); }
const Timeline& TiledSolver::timeline() const { return state_->timeline; }
Timeline& TiledSolver::timeline() { return state_->timeline; }

void TiledSolver::prepare_span() {
  SolverState& state = *state_;
  const FlushDenormals mode;
  state.forces.prepare_stage();
  if (state.halo && state.bound.holds(state.forces.peak_accelerations())) return;
  if (state.halo) ++rebuilds_;
  state.bound.raise_to(state.forces.peak_accelerations());
  build_halo(state, state.bound.reaches(state.layout.tiling), state.setup.parallel.modes,
             state.halo);
  traffic_ = {plans().messages_per_step(), plans().bytes_sent_per_step()};
}

void TiledSolver::rethrow_any_failure() const {
  state_->ranks.run_and_share_errors([&] {
    if (state_->failure) std::rethrow_exception(state_->failure);
  });
}

void TiledSolver::advance(Step last, const StepListener& listener,
                          const PauseRequest& wants_pause) {
  SolverState& state = *state_;
  const StageIndex last_stage = state.stages.first_of(last);
  for (;;) {
    state.report_step(listener);
    rethrow_any_failure();
    if (std::exchange(state.stop_agreed, false) || state.stage >= last_stage) return;
    prepare_span();
    Span span(state, last_stage, listener, wants_pause);
    schedule_(span);
    state.halo.value().route(state.stage).exchange().finish();
    state.solve_after_rescaling();
  }
}

/// A stage of its own, with a kick and no drift, into the buffer that the next stage overwrites.
void TiledSolver::apply_owed_kick() {
  SolverState& state = *state_;
  std::vector<double> bounds;
  {
    const FlushDenormals mode;
    state.forces.prepare_owed_kick();
    for (int species = 0; species < std::ssize(state.setup.species); ++species) {
      bounds.push_back(std::floor(largest_magnitude(state.forces.kicks(species).kick)) + 1);
    }
  }
  std::optional<Halo> halo;
  const ParallelModes in_place{.ghosts = Ghosts::alias, .messages = Messages::per_rank};
  build_halo(state, {reach_of(state.setup, state.layout.tiling, 0, bounds)}, in_place, halo);

  StageHalo& route = halo.value().route(state.stage);
  parallel_for(state.tiles.count(), state.threads, [&](TileId tile, int) { route.pack(tile); });
  route.exchange().post_receives();
  route.exchange().finish();
  const Advector::Pass pass{route, state.forces, Advector::kick_only, SumLevel::none};
  parallel_for(state.tiles.count(), state.threads, [&](TileId tile, int thread) {
    const FlushDenormals mode;
    state.advector.advect_tile(pass, tile, thread);
  });
}

int TiledSolver::whole_step_buffer() {
  if (state_->stages.kick_owed(step()) == 0) return state_->buffer();
  if (kicked_step_ != step()) apply_owed_kick();
  kicked_step_ = step();
  return 1 - state_->buffer();
}

Snapshot TiledSolver::snapshot() {
  SolverState& state = *state_;
  const std::span<const double> field = state.forces.field();
  Snapshot result{step(),
                  distributions_in(state, whole_step_buffer()),
                  {},
                  {field.begin(), field.end()},
                  state.forces.potential()};
  for (const SpeciesMoments& of : state.forces.moments()) {
    result.density.emplace_back(of.density.begin(), of.density.end());
  }
  return result;
}

Profiles TiledSolver::profiles() {
  const std::span<const double> field = state_->forces.field();
  return {step(), {field.begin(), field.end()}, sum_profiles(*state_, whole_step_buffer())};
}

Checkpoint TiledSolver::checkpoint() const {
  const SolverState& state = *state_;
  return {{step(), state.stages.kick_owed(step()), state.forces.work_done(), state.layout.tile[1],
           state.measures},
          distributions_in(state, state.buffer()),
          checksum()};
}

std::vector<SpeciesHealth> TiledSolver::health() const {
  const SolverState& state = *state_;
  std::vector<SpeciesHealth> result;
  result.reserve(state.measures.size());
  for (int species = 0; species < std::ssize(state.measures); ++species) {
    result.push_back({state.measures[species], mean_of(state.forces.moments()[species].density),
                      state.ranks.max(state.advector.largest_at_edge(species))});
  }
  return result;
}

std::uint64_t TiledSolver::checksum() const {
  const SolverState& state = *state_;
  std::vector<std::uint64_t> rows_before{0};
  for (const Species& species : state.setup.species) {
    rows_before.push_back(rows_before.back() + species.v.points);
  }
  std::vector<std::uint64_t> of_tile(state.tiles.count());
  parallel_for(state.tiles.count(), state.threads, [&](TileId tile, int) {
    const TargetBlock block = state.tiles.block(tile, state.buffer());
    const Box& box = block.box;
    std::uint64_t sum = 0;
    for (int row = 0; row < box.v.size(); ++row) {
      const std::uint64_t global_row = rows_before[state.tiles.key(tile).species] + box.v.lo + row;
      const std::uint64_t first = global_row * state.setup.x.points + box.x.lo;
      const double* values = block.first + row * block.stride;
      for (int i = 0; i < box.x.size(); ++i) sum += point_hash(first + i, values[i]);
    }
    of_tile[tile] = sum;
  });
  return state.ranks.sum(std::reduce(of_tile.begin(), of_tile.end()));
}

Layout agreed_layout(const Case& setup, const Communicator& ranks) {
  // The automatic width of a tile looks at the threads.
  return make_layout(setup, ranks.size(), static_cast<int>(ranks.max(omp_get_max_threads())));
}

Simd agreed_simd_level(Simd wanted, const Communicator& ranks) {
  // The enumerators run from the widest level to the narrowest.
  const auto widest =
      static_cast<Simd>(ranks.max(static_cast<int>(available_simd_levels().front())));
  if (wanted == Simd::automatic) return widest;
  if (wanted < widest) {
    throw InputError(
        fmt::format("parallel.simd: this processor cannot run \"{}\"; use \"{}\" or \"auto\"",
                    name_of(wanted), name_of(widest)));
  }
  return wanted;
}

}  // namespace vlasotile
