#include "physics/flow_accounts.hpp"

#include <algorithm>
#include <utility>

#include "base/floating_point_modes.hpp"
#include "physics/forces.hpp"

namespace vlasotile {
namespace {

/// The places of the sums, with phi the mean of the last two stages', and s the charge that sources
/// and sinks have added between them. Two for each species follow: the number and the v^2 f that
/// its sink is about to take.
struct FlowSums {
  static constexpr int potential = 0;
  static constexpr int sourced = 1;
  static constexpr int potential_times_sourced = 2;
  static constexpr int potential_times_change = 3;
  static constexpr int of_species(int species) { return 4 + 2 * species; }
};

constexpr auto flow_sum_order = SumsOverX::Order::in_lanes;

/// Without a self-field the walls' work shows in no field energy, and is summed over the columns.
bool sums_wall_work(const Case& setup) { return setup.walls && setup.field.coupling == 0; }

}  // namespace

FlowAccounts::FlowAccounts(const Case& setup, const StageSequence& stages,
                           const std::optional<ColumnGroups>& spread, Balance balance)
    : setup_(setup),
      stages_(stages),
      needs_sums_(relaxes(setup) || sums_wall_work(setup)),
      sums_(needs_sums_ ? FlowSums::of_species(static_cast<int>(setup.species.size())) : 0, spread),
      balance_(std::move(balance)),
      flows_(setup.species.size()),
      to_sink_(setup.species.size()) {
  balance_.species.resize(setup.species.size());
  if (!needs_sums_) return;
  potential_.resize(spread ? spread->own_columns().size() : setup.x.points);
  charge_to_sink_ = charge_ = new_potential_ = new_charge_ = potential_;
}

void FlowAccounts::measure(const Forces& forces, StageIndex stage) {
  if (!needs_sums_) return;
  measure_work(forces);
  if (relaxes(setup_)) measure_sinks(forces, stage);
}

void FlowAccounts::measure_work(const Forces& forces) {
  forces.field_model().find_potential(new_potential_);
  const std::size_t columns = potential_.size();
  const auto add = [&](int sum, auto term) { sums_.add(sum, columns, flow_sum_order, term); };
  const auto potential = [before = potential_.data(), after = new_potential_.data()](
                             std::size_t i) { return (before[i] + after[i]) / 2; };
  const std::span<const double> charge = new_charge_;
  if (relaxes(setup_)) {
    forces.weigh_by_charge(&SpeciesMoments::sourced, {0, static_cast<int>(columns)}, new_charge_);
    for (std::size_t i = 0; i < columns; ++i) new_charge_[i] -= charge_to_sink_[i];
    add(FlowSums::potential, potential);
    add(FlowSums::sourced, [&](std::size_t i) { return charge[i]; });
    add(FlowSums::potential_times_sourced, [&](std::size_t i) { return potential(i) * charge[i]; });
  }
  if (sums_wall_work(setup_)) {
    forces.weigh_by_charge(&SpeciesMoments::density, {0, static_cast<int>(columns)}, new_charge_);
    add(FlowSums::potential_times_change,
        [&](std::size_t i) { return potential(i) * (charge[i] - charge_[i]); });
    charge_.swap(new_charge_);
  }
  potential_.swap(new_potential_);
}

// The kick moves a column by u, which takes its v^2 f to m2 + 2 u m1 + u^2 n.
void FlowAccounts::measure_sinks(const Forces& forces, StageIndex stage) {
  const ColumnWindow& window = forces.window();
  const double time = stages_.operators_of(stage).time_in_v();
  const std::size_t columns = potential_.size();
  std::ranges::fill(charge_to_sink_, 0.0);
  for (int species = 0; species < std::ssize(setup_.species); ++species) {
    if (!setup_.species[species].sink_rate) continue;
    const double* retained = window.own_values(forces.relaxation(species)->retained(stage)).data();
    const double* a = window.own_values(forces.accelerations()[species]).data();
    const SpeciesMoments& moments = forces.moments()[species];
    const double* n = moments.density.data();
    const double* flux = moments.flux.data();
    const double* second = moments.column_second.data();
    const auto number = [=](std::size_t i) { return (1 - retained[i]) * n[i]; };
    sums_.add(FlowSums::of_species(species), columns, flow_sum_order, number);
    sums_.add(FlowSums::of_species(species) + 1, columns, flow_sum_order, [=](std::size_t i) {
      const double u = a[i] * time;
      return (1 - retained[i]) * (second[i] + u * (2 * flux[i] + u * n[i]));
    });
    const double charge = setup_.species[species].charge;
    for (std::size_t i = 0; i < columns; ++i) charge_to_sink_[i] += charge * number(i);
  }
}

void FlowAccounts::open(const Forces& forces) {
  std::ranges::transform(forces.moments(), flows_.begin(), &SpeciesMoments::flows);
  walls_ = forces.field_model().at_walls();
}

// By the trapezoid rule. A wall gives -phi times the charge that reaches it, less the charge that
// the change of its field binds there.
void FlowAccounts::book_work() {
  const double dx = setup_.x.spacing();
  const double coupling = setup_.field.coupling;
  for (const int side : wall_sides(setup_)) {
    const WallValues& before = booked_walls_.value()[side];
    double charge =
        coupling == 0 ? 0 : inward(side) * (before.field - walls_[side].field) / coupling;
    for (std::size_t species = 0; species < flows_.size(); ++species) {
      charge += setup_.species[species].charge * flows_[species].taken_by(side);
    }
    balance_.wall_work -= (before.potential + walls_[side].potential) / 2 * charge;
  }
  if (sums_wall_work(setup_)) balance_.wall_work -= dx * sums_[FlowSums::potential_times_change];
  if (!relaxes(setup_)) return;
  double work = sums_[FlowSums::potential_times_sourced];
  // The uniform background takes up the mean of the charge that is added.
  if (!setup_.walls && !setup_.boltzmann)
    work -= sums_[FlowSums::potential] * sums_[FlowSums::sourced] / setup_.x.points;
  balance_.source_work += dx * work;
}

void FlowAccounts::book() {
  const FlushDenormals mode;
  if (needs_sums_) sums_.collect();
  if (booked_walls_) book_work();
  for (int species = 0; species < std::ssize(flows_); ++species) {
    flows_[species].sourced.number -= to_sink_[species].number;
    flows_[species].sourced.second -= to_sink_[species].second;
    if (booked_walls_) balance_.species[species] += flows_[species];
    if (!setup_.species[species].sink_rate) continue;
    const int sum = FlowSums::of_species(species);
    to_sink_[species] = {setup_.x.spacing() * sums_[sum], setup_.x.spacing() * sums_[sum + 1]};
  }
  booked_walls_ = walls_;
}

}  // namespace vlasotile
