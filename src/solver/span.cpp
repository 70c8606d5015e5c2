#include "solver/span.hpp"

#include <omp.h>

#include <algorithm>

#include "solver/integrator.hpp"

namespace vlasotile {

Span::Span(const Request& request, Integrator& integrator, Halo& halo, Timeline& timeline)
    : request_(request),
      integrator_(integrator),
      halo_(halo),
      timeline_(timeline),
      end_(request.last) {
  timeline.enter_stage(request.first);
}

int Span::tile_count() const { return integrator_.f().tiles().count(); }
std::vector<TileKey> Span::tile_keys() const { return integrator_.f().tiles().keys(); }
int Span::stages_per_step() const { return integrator_.stages().per_step(); }
std::any& Span::kept_object() { return halo_.kept_with_plans(); }

bool Stage::is_first() const { return index_ == span_->request_.first; }
bool Stage::needs_pieces() const { return index_ < span_->request_.last; }
bool Stage::runs() const { return index_ < span_->end(); }

const TileGroups& Stage::groups() const { return span_->halo_.groups(index_); }
StageHalo& Stage::halo() const { return span_->halo_.of(index_); }
const Plan& Stage::plan() const { return halo().plan(); }

Timeline::Scope Stage::timed(Activity activity, TileId tile) const {
  return {span_->timeline_, activity, index_, tile};
}

void Stage::prepare() const {
  reduce();
  solve_field();
  prepare_advection();
  decide();
}

void Stage::reduce() const {
  if (is_first()) return;
  const auto scope = timed(Activity::reduce);
  Span::Outcome& outcome = span_->outcome_;
  const auto& wants_pause = span_->request_.wants_pause;
  const bool is_between_steps = index_ % span_->stages_per_step() == 0;
  const bool wants_to_stop =
      (is_between_steps && wants_pause && wants_pause()) || outcome.error.occurred();
  outcome.agreed = span_->integrator_.reduce(index_, wants_to_stop);
}

void Stage::solve_field() const {
  if (is_first() || span_->outcome_.agreed.scales_missed) return;
  const auto scope = timed(Activity::solve_field);
  span_->outcome_.error.attempt([&] { span_->integrator_.solve_field(index_); });
}

bool Stage::may_run() const {
  const Span::Outcome& outcome = span_->outcome_;
  return index_ < span_->request_.last && !outcome.agreed.stop && !outcome.agreed.scales_missed &&
         !outcome.error.occurred() && !outcome.kick_error.occurred();
}

void Stage::prepare_advection() const {
  if (is_first() || !may_run()) return;
  const auto scope = timed(Activity::prepare_advection);
  span_->outcome_.kick_error.attempt([&] {
    span_->integrator_.prepare_advection(index_, span_->timeline_.spent_in(Phase::advection));
  });
}

void Stage::decide() const {
  if (may_run() && span_->integrator_.advector().halo_covers_kicks()) return;
  span_->end_.store(index_, std::memory_order_relaxed);
}

void Stage::record_diagnostics() const {
  const auto scope = timed(Activity::diagnostics);
  span_->outcome_.error.attempt([&] { span_->request_.report(index_); });
}

void Stage::pack(TileId tile) const {
  if (!needs_pieces() || plan().supplies[tile].empty()) return;
  const auto scope = timed(Activity::pack, tile);
  halo().pack(tile);
}

void Stage::copy_local_pieces(TileId tile) const {
  if (!needs_pieces() || !halo().copies_local_pieces(tile)) return;
  const auto scope = timed(Activity::copy, tile);
  halo().copy_local_pieces(tile);
}

void Stage::post_receives() const {
  if (!needs_pieces()) return;
  const auto scope = timed(Activity::post_receives);
  halo().exchange().post_receives();
}

bool Stage::send(int message) const {
  if (!needs_pieces()) return false;
  const auto scope = timed(Activity::send);
  halo().exchange().send(message);
  return true;
}

bool Stage::has_left(int message) const { return halo().exchange().has_left(message); }

void Stage::send_packed() const {
  if (!needs_pieces() || !halo().exchange().has_packed_message()) return;
  const auto scope = timed(Activity::send);
  halo().exchange().send_packed();
}

void Stage::send_all() const {
  if (!needs_pieces()) return;
  const auto scope = timed(Activity::send);
  halo().exchange().send_rest();
}

bool Stage::poll() const { return halo().exchange().poll(); }

void Stage::advance_messages() const {
  if (!halo().exchange().is_in_flight()) return;
  const auto scope = timed(Activity::poll);
  poll();
}

bool Stage::pieces_arrived(TileId tile) const {
  StageHalo& of = halo();
  return std::ranges::all_of(of.plan().windows[tile].receives,
                             [&](int message) { return of.exchange().has_arrived(message); });
}

bool Stage::has_arrived(int message) const { return halo().exchange().has_arrived(message); }

void Stage::wait_for_pieces(TileId tile) const {
  if (pieces_arrived(tile)) return;
  const auto scope = timed(Activity::wait_receives, tile);
  for (const int message : plan().windows[tile].receives) halo().exchange().wait_for(message);
}

void Stage::wait_for_receives() const {
  const auto scope = timed(Activity::wait_receives);
  halo().exchange().wait_for_receives();
}

void Stage::wait_for_sends() const {
  const auto scope = timed(Activity::wait_sends);
  halo().exchange().wait_for_sends();
}

void Stage::exchange() const {
  post_receives();
  send_all();
  wait_for_receives();
  wait_for_sends();
}

void Stage::advect(TileId tile) const {
  const auto scope = timed(Activity::advect, tile);
  span_->integrator_.advector().advect_tile(span_->halo_, tile, omp_get_thread_num());
}

void Stage::advance(TileId tile) const {
  copy_local_pieces(tile);
  advect(tile);
  next().pack(tile);
}

void Stage::advect_interior(TileId tile) const {
  const auto scope = timed(Activity::interior, tile);
  span_->integrator_.advector().advect_interior(span_->halo_, tile, omp_get_thread_num());
}

void Stage::advect_border(TileId tile) const {
  const auto scope = timed(Activity::border, tile);
  span_->integrator_.advector().advect_border(span_->halo_, tile, omp_get_thread_num());
}

}  // namespace vlasotile
