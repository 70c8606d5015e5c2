#include "reference/self_field.hpp"

#include <cmath>
#include <utility>

#include "base/array_reductions.hpp"
#include "physics/boltzmann_electrons.hpp"
#include "reference/boltzmann.hpp"

namespace vlasotile::reference {

SelfField::SelfField(const Case& setup, std::span<const InitialMeasures> initial,
                     const FieldState& state)
    : setup_(setup), fixed_(fixed_charges_of(setup, initial)), boltzmann_state_(state.potential) {
  if (setup.walls) electrodes_.emplace(setup, state.deposits);
}

void SelfField::collect(int species, const SpeciesFlows& flows) {
  if (electrodes_) electrodes_->collect(species, flows);
}

void SelfField::solve(std::vector<double> rho, double time, double duration) {
  const bool is_solved = rho_.empty() && !boltzmann_state_.empty();
  rho_ = std::move(rho);
  for (std::size_t i = 0; i < fixed_.background.size(); ++i) rho_[i] += fixed_.background[i];
  const double coupling = setup_.field.coupling;
  const auto walls = electrodes_ ? electrodes_->conditions(time, duration, electron_density())
                                 : PerSide<WallCondition>{};
  if (setup_.boltzmann) {
    // The caller tells of a charge that is not finite.
    if (!std::isfinite(largest_magnitude(rho_))) return;
    const double density = fixed_.electron_density;
    if (!is_solved) solve_boltzmann(setup_, density, rho_, walls, boltzmann_state_);
    fields_ = fields_of_boltzmann(setup_, density, rho_, boltzmann_state_);
    const auto at = [&](double potential) {
      return vlasotile::electron_density(*setup_.boltzmann, density, potential);
    };
    if (electrodes_)
      electrodes_->collect_electrons({at(boltzmann_state_.front()), at(boltzmann_state_.back())});
  } else if (setup_.walls) {
    fields_ = solve_between_walls(setup_.x, rho_, coupling, walls);
  } else {
    fields_ = (setup_.field.solver == FieldSolver::local ? integrate_gauss_law : solve_poisson)(
        setup_.x, rho_, coupling);
  }
}

std::vector<double> SelfField::potential_for_work() const {
  if (setup_.walls || setup_.boltzmann || setup_.field.solver != FieldSolver::local)
    return fields_.potential;
  return periodic_potential_by_differences(setup_.x, rho_, setup_.field.coupling);
}

std::vector<double> SelfField::electron_density() const {
  return electrons_of(setup_, fixed_.electron_density, boltzmann_state_);
}

FieldReadings SelfField::readings() const {
  return {electrodes_ ? electrodes_->readings(fields_.walls) : PerSide<WallReading>{},
          setup_.boltzmann ? electron_energy(setup_, fixed_.electron_density, fields_.potential,
                                             electron_density())
                           : 0};
}

FieldState SelfField::state() const {
  return {electrodes_ ? electrodes_->deposits() : PerSide<WallDeposit>{}, boltzmann_state_};
}

}  // namespace vlasotile::reference
