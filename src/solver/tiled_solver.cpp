#include "solver/tiled_solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/threads.hpp"
#include "kernels/dispatch.hpp"
#include "planning/choose_layout.hpp"

namespace vlasotile {

TiledSolver::TiledSolver(Case setup, const Communicator& ranks, Schedule schedule,
                         const Kernels& kernels, const InitialCondition& start)
    : setup_(std::move(setup)),
      resources_{ranks, ranks.node(), team_size(), kernels},
      layout_(agreed_layout(setup_, ranks)),
      schedule_(schedule),
      shares_(work_shares(setup_, layout_, ranks.rank(), resources_.threads)),
      timeline_(resources_.threads),
      integrator_(setup_, start, layout_, resources_),
      stage_(integrator_.stages().first_of(start.step())),
      shares_settled_at_(stage_) {
  if (const std::optional<StepRange> traced = setup_.output.trace_steps) {
    const StageSequence& stages = integrator_.stages();
    timeline_.plan_trace(stages.first_of(traced->first - 1), stages.first_of(traced->last),
                         integrator_.f().tiles().count());
  }
  // So that a first stage which cannot run is refused before any file is written.
  prepare_first_stage();
}

Halo& TiledSolver::prepare_first_stage() {
  integrator_.find_kicks(stage_, {});
  integrator_.prepare_advection(stage_, timeline_.spent_in(Phase::advection));
  return integrator_.fit_halo(stage_);
}

void TiledSolver::conclude(Span::Outcome outcome, const StepListener& listener) {
  const Accounts::Report report{listener, outcome.report_error};
  integrator_.accounts().book(report);
  if (outcome.agreed.scales_missed) {
    integrator_.advector().sum_again();
    outcome.field_error.attempt([&] { integrator_.field().solve_from_moments(stage_); });
  }
  if (!outcome.field_error.occurred()) integrator_.settle_accounts(stage_, report);
  resources_.ranks.run_and_share_errors([&] {
    outcome.report_error.rethrow_if_any();
    outcome.field_error.rethrow_if_any();
    outcome.kick_error.rethrow_if_any();
  });
}

void TiledSolver::advance_to(Step last, const StepListener& listener,
                             const PauseRequest& wants_pause) {
  const StageIndex last_stage = integrator_.stages().first_of(last);
  conclude({}, listener);
  while (stage_ < last_stage) {
    if (stage_ - shares_settled_at_ >= ShareLedger::most_rounds / 2) settle_shares();
    const StageIndex room = ShareLedger::most_rounds - (stage_ - shares_settled_at_);
    const StageIndex end = std::min(last_stage, timeline_.latest_end_of_span(stage_, room));
    Halo& halo = prepare_first_stage();
    Span span({stage_, end, setup_.parallel.options, shares_, listener, wants_pause}, integrator_,
              halo, timeline_);
    schedule_(span);
    span.close();
    stage_ = span.end();
    conclude(span.outcome(), listener);
    if (span.outcome().agreed.stop) return;
  }
}

const ByShare<double>& TiledSolver::settle_shares() {
  timeline_.ledger().settle(
      [&](std::span<double> values) { resources_.ranks.min_in_place(values); });
  shares_settled_at_ = stage_;
  return timeline_.ledger().seconds();
}

Layout agreed_layout(const Case& setup, const Communicator& ranks) {
  // The automatic width of a tile looks at the threads.
  return choose_layout(setup, ranks.size(), static_cast<int>(ranks.max(team_size())));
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
