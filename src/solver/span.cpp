#include "solver/span.hpp"

#include <omp.h>

#include <algorithm>

#include "solver/flush_denormals.hpp"
#include "solver/solver_state.hpp"

namespace vlasotile {
namespace {

Advector::Pass pass_of(SolverState& state, StageIndex stage) {
  return {state.halo->route(stage), state.forces, state.stages.place_in_step(stage),
          state.sums_before(stage + 1), state.access_trial.access()};
}

}  // namespace

Span::Span(SolverState& state, StageIndex last, const StepListener& listener,
           const PauseRequest& wants_pause)
    : state_(state),
      listener_(listener),
      wants_pause_(wants_pause),
      first_(state.stage),
      last_(last),
      end_(last),
      value_tokens_(state.tiles.count()),
      ghost_tokens_(state.tiles.count()) {
  state.timeline.enter_stage(first_);
}

int Span::threads() const { return state_.threads; }
int Span::tile_count() const { return state_.tiles.count(); }
std::vector<TileKey> Span::places() const {
  return state_.layout.owners.tiles_of(state_.ranks.rank());
}
int Span::stages_per_step() const { return state_.stages.per_step(); }
const VariantOptions& Span::options() const { return state_.setup.parallel.options; }

bool Stage::runs() const { return index_ < span_->end_.load(std::memory_order_relaxed); }

const TileGroups& Stage::groups() const { return span_->state_.halo->groups(index_); }
StageHalo& Stage::route() const { return span_->state_.halo->route(index_); }
std::span<char> Stage::sends_seen() const { return span_->state_.halo->sends_seen(index_); }
const Plan& Stage::plan() const { return route().plan(); }

bool Stage::needs_pieces() const { return index_ < span_->last_; }

std::span<const TileId> Stage::local_sources(TileId tile) const {
  return plan().windows[tile].local_sources;
}

bool Stage::has_remote_pieces(TileId tile) const { return !plan().windows[tile].receives.empty(); }

bool Stage::supplies_pieces(TileId tile) const { return !plan().supplies[tile].empty(); }

Timeline::Scope Stage::timed(Activity activity, TileId tile) const {
  return {span_->state_.timeline, activity, index_, tile};
}

void Stage::reduce() const {
  SolverState& state = span_->state_;
  if (index_ == span_->first_) return;
  state.timeline.enter_stage(index_);
  const auto scope = timed(Activity::reduce);
  const FlushDenormals mode;
  // A pause falls between two steps.
  const bool wants_pause =
      state.stages.place_in_step(index_) == 0 && span_->wants_pause_ && span_->wants_pause_();
  const MomentReduction::Agreement agreed =
      state.reduction.reduce(state.advector.sums(), state.sums_before(index_), state.sum_scales,
                             state.failure != nullptr || wants_pause);
  state.stop_agreed = agreed.stop;
  state.needs_rescaling = !agreed.scales_were_right;
}

void Stage::solve_field() const {
  if (index_ == span_->first_) return;
  SolverState& state = span_->state_;
  const auto scope = timed(Activity::solve_field);
  const FlushDenormals mode;
  state.stage = index_;
  state.access_trial.enter_stage(state.timeline.spent_in(Phase::advection));
  if (state.needs_rescaling) return span_->end_.store(index_, std::memory_order_relaxed);
  bool is_solved = false;
  bool goes_on = false;
  // Every rank has the same moments, and so comes to the same decision.
  try {
    state.forces.solve(index_, state.reduction.moments());
    is_solved = true;
    if (index_ < span_->last_ && !state.stop_agreed) {
      state.forces.prepare_stage();
      goes_on = state.bound.holds(state.forces.peak_accelerations());
    }
  } catch (...) {
    // A step that is solved is still reported. Preparing the next span meets the error again.
    if (!is_solved && !state.failure) state.failure = std::current_exception();
  }
  if (!goes_on) span_->end_.store(index_, std::memory_order_relaxed);
}

void Stage::record_diagnostics() const {
  const auto scope = timed(Activity::diagnostics);
  span_->state_.report_step(span_->listener_);
}

void Stage::pack(TileId tile) const {
  if (!needs_pieces() || !supplies_pieces(tile)) return;
  const auto scope = timed(Activity::pack, tile);
  route().pack(tile);
}

void Stage::copy_local_pieces(TileId tile) const {
  if (!needs_pieces() || !route().copies_local_pieces(tile)) return;
  const auto scope = timed(Activity::copy, tile);
  route().copy_local_pieces(tile);
}

void Stage::post_receives() const {
  if (!needs_pieces()) return;
  const auto scope = timed(Activity::post_receives);
  route().exchange().post_receives();
}

bool Stage::send(int message) const {
  if (!needs_pieces()) return false;
  const auto scope = timed(Activity::send);
  route().exchange().send(message);
  return true;
}

bool Stage::has_left(int message) const { return route().exchange().has_left(message); }

void Stage::send_packed() const {
  if (!needs_pieces() || !route().exchange().has_packed_message()) return;
  const auto scope = timed(Activity::send);
  route().exchange().send_packed();
}

void Stage::send_all() const {
  if (!needs_pieces()) return;
  const auto scope = timed(Activity::send);
  route().exchange().send_rest();
}

bool Stage::poll() const { return route().exchange().poll(); }

void Stage::advance_messages() const {
  if (!route().exchange().is_in_flight()) return;
  const auto scope = timed(Activity::poll);
  poll();
}

bool Stage::pieces_arrived(TileId tile) const {
  StageHalo& of = route();
  return std::ranges::all_of(of.plan().windows[tile].receives,
                             [&](int message) { return of.exchange().has_arrived(message); });
}

bool Stage::has_arrived(int message) const { return route().exchange().has_arrived(message); }

void Stage::wait_for_pieces(TileId tile) const {
  if (pieces_arrived(tile)) return;
  const auto scope = timed(Activity::wait_receives, tile);
  for (const int message : plan().windows[tile].receives) route().exchange().wait_for(message);
}

void Stage::wait_for_receives() const {
  const auto scope = timed(Activity::wait_receives);
  route().exchange().wait_for_receives();
}

void Stage::wait_for_sends() const {
  const auto scope = timed(Activity::wait_sends);
  route().exchange().wait_for_sends();
}

void Stage::exchange() const {
  post_receives();
  send_all();
  wait_for_receives();
  wait_for_sends();
}

void Stage::advect(TileId tile) const {
  const auto scope = timed(Activity::advect, tile);
  const FlushDenormals mode;
  span_->state_.advector.advect_tile(pass_of(span_->state_, index_), tile, omp_get_thread_num());
}

void Stage::advance(TileId tile) const {
  copy_local_pieces(tile);
  advect(tile);
  next().pack(tile);
}

void Stage::advect_interior(TileId tile) const {
  const auto scope = timed(Activity::interior, tile);
  const FlushDenormals mode;
  span_->state_.advector.advect_interior(pass_of(span_->state_, index_), tile,
                                         omp_get_thread_num());
}

void Stage::advect_border(TileId tile) const {
  const auto scope = timed(Activity::border, tile);
  const FlushDenormals mode;
  span_->state_.advector.advect_border(pass_of(span_->state_, index_), tile, omp_get_thread_num());
}

}  // namespace vlasotile
