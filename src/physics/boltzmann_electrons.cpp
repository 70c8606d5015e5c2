#include "physics/boltzmann_electrons.hpp"

#include <fmt/format.h>

#include <numbers>

#include "base/array_reductions.hpp"

namespace vlasotile {

double electron_energy(const Case& setup, double density, std::span<const double> potential,
                       std::span<const double> electrons) {
  const double temperature = setup.boltzmann.value().temperature;
  const double dx = setup.x.spacing();
  if (setup.boltzmann.value().model == BoltzmannModel::linear) {
    return dx * density * dot(potential, potential) / (2 * temperature);
  }
  return dx * sum_of_terms(potential.size(), [&](std::size_t i) {
           return electrons[i] * potential[i] - temperature * (electrons[i] - density);
         });
}

double electron_flux_per_density(const Case& setup, int side) {
  if (!setup.boltzmann || !setup.boltzmann->mass || !setup.walls) return 0;
  if ((*setup.walls)[side].particles == WallParticles::reflect) return 0;
  return std::sqrt(setup.boltzmann->temperature / (2 * std::numbers::pi * *setup.boltzmann->mass));
}

double critical_potential(const Case& setup, double density,
                          std::span<const double> charge_density) {
  const double temperature = setup.boltzmann.value().temperature;
  const double length = setup.x.length();
  const double that_screens_box = temperature / (setup.field.coupling * length * length);
  const double most = std::max(largest_magnitude(charge_density), that_screens_box);
  return temperature * (std::log(most) - std::log(density));
}

// The error after a step is about half of its square over T.
bool is_last_step(const Case& setup, double size, std::span<const double> charge_density,
                  std::span<const double> potential, std::span<const double> electrons) {
  const double temperature = setup.boltzmann.value().temperature;
  if (size <= 1e-7 * temperature || size <= 1e-13 * largest_magnitude(potential)) return true;
  if (size > 1e-3 * temperature ||
      (setup.walls && std::ranges::any_of(*setup.walls, &Wall::has_potential)))
    return false;
  // The zero of phi then follows from the electrons' number, which may be a small difference.
  const double charges = sum_of_terms(charge_density.size(),
                                      [&](std::size_t i) { return std::abs(charge_density[i]); });
  return size * sum_of_values(electrons) <= 1e-13 * temperature * charges;
}

void require_charge_to_balance(const Case& setup, std::span<const double> charge_density,
                               const PerSide<WallCondition>& walls) {
  if (setup.boltzmann.value().model == BoltzmannModel::linear) return;
  if (setup.walls && std::ranges::any_of(walls, &WallCondition::gives_potential)) return;
  double charge = setup.x.spacing() * sum_of_values(charge_density);
  if (setup.walls)
    charge += (walls[left_side].value - walls[right_side].value) / setup.field.coupling;
  if (charge > 0) return;
  throw BoltzmannFailure(fmt::format(
      "Boltzmann electrons have to cancel the other charges{}, but those come to {:.3g}, which "
      "is not positive; {}",
      setup.walls ? " in the box and on the walls" : "", charge,
      setup.walls ? "have more ions in the box, or give one wall a potential"
                  : "have more ions, or a positive field.background"));
}

BoltzmannFailure no_boltzmann_solution() {
  return BoltzmannFailure{
      "Newton's method finds no potential for the Boltzmann electrons; check that "
      "boltzmann.temperature and boltzmann.density are in the units of the charges and the walls"};
}

}  // namespace vlasotile
