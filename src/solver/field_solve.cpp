#include "solver/field_solve.hpp"

#include <algorithm>

#include "base/floating_point_modes.hpp"
#include "physics/local_field.hpp"

namespace vlasotile {

FieldSolve::FieldSolve(const Case& setup, const StageSequence& stages, const Layout& layout,
                       MomentSums& sums, const Forces::Start& start, const Resources& resources)
    : layout_(layout),
      sums_(sums),
      reduction_(sums.reduction()),
      rank_(resources.ranks.rank()),
      spread_(reduction_.packets().spread()),
      forces_(setup, stages, sums.moments(), start, spread_, resources.threads) {
  // The forces start on the own columns alone.
  if (spread_) charge_halo_.emplace(*spread_, Interval{0, 1}, LocalField::margin);
}

bool FieldSolve::merge_finds_charge() const {
  return reduction_.packets().columns_need_no_message();
}

void FieldSolve::merge_sums(MomentSet wanted, Part part) {
  const FlushDenormals mode;
  sums_.merge(wanted, part);
  if (merge_finds_charge()) find_charge(wanted, part);
}

Agreement FieldSolve::sum(MomentSet wanted, bool wants_to_stop) {
  const FlushDenormals mode;
  sums_.end_round();
  reduction_.sum(wanted, wants_to_stop);
  return agree_unless_spread(wanted);
}

void FieldSolve::start_sum(MomentSet wanted, bool wants_to_stop) {
  const FlushDenormals mode;
  sums_.end_round();
  reduction_.start_sum(wanted, wants_to_stop);
}

Agreement FieldSolve::finish_sum(MomentSet wanted) {
  const FlushDenormals mode;
  reduction_.finish_sum();
  return agree_unless_spread(wanted);
}

Agreement FieldSolve::agree_unless_spread(MomentSet wanted) {
  return spread_ ? Agreement{} : reduction_.share(wanted);
}

void FieldSolve::find_charge(MomentSet wanted, Part part) {
  const FlushDenormals mode;
  reduction_.read_columns(wanted, part);
  forces_.find_charge(part);
}

void FieldSolve::start_charge_halo() {
  if (forces_.charge_with_halo().empty()) return;
  const ColumnHalo& halo = charge_halo_.value();
  Layer& layer = reduction_.layer();
  const auto charge_from = [&](int cell, Interval columns) {
    return forces_.charge_with_halo().subspan(cell - halo.window.cells.lo + LocalField::margin,
                                              columns.size());
  };
  for (const ColumnHalo::Run& run : halo.receives) {
    layer.start_receive(charge_from(run.first_cell, run.columns), run.peer);
  }
  for (const ColumnHalo::Run& run : halo.sends) {
    layer.start_send(charge_from(run.columns.lo, run.columns), run.peer);
  }
  for (const ColumnHalo::Run& run : halo.copies) {
    std::ranges::copy(charge_from(run.columns.lo, run.columns),
                      charge_from(run.first_cell, run.columns).begin());
  }
}

Agreement FieldSolve::share_charge(StageIndex stage, MomentSet wanted,
                                   std::span<GroupSum* const> riders, MessageLog log) {
  const FlushDenormals mode;
  reduction_.layer().log_to(log);
  start_charge_halo();
  const std::span<GroupSum* const> summaries = forces_.summaries(stage);
  riders_.assign(summaries.begin(), summaries.end());
  riders_.insert(riders_.end(), riders.begin(), riders.end());
  const Agreement agreed = reduction_.share(wanted, riders_);
  reduction_.layer().log_to({});
  return agreed;
}

void FieldSolve::solve_from_moments(StageIndex stage) {
  forces_.solve_from_moments(stage, [&](std::span<GroupSum* const> summaries) {
    start_charge_halo();
    reduction_.layer().add_up(summaries);
  });
}

void FieldSolve::cover(std::span<const Reach> reaches, StageIndex stage) {
  charge_halo_.emplace(spread_.value(), column_offsets(layout_, reaches, rank_),
                       LocalField::margin);
  forces_.cover(charge_halo_->window);
  solve_from_moments(stage);
}

}  // namespace vlasotile
