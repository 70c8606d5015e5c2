// Orders in time on a strong wave, with a grid so fine that interpolation does not hide them.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <string>

#include "tests/physics/simulation.hpp"

namespace vlasotile {
namespace {

constexpr double duration = 2;

/// An order tends to its limit as the step shrinks; this allows for the terms after it.
constexpr double margin = 0.25;

/// On from the start and quick to change, so that a kick at a wrong time shows.
Overrides drive() { return {"field.external=0.3*sin(k*x-1.3*t)+0.1*cos(2*t)"}; }

/// Light enough to move, on a grid of their own.
Overrides ions() {
  return {"species.ions.charge=2", "species.ions.mass=5", "species.ions.v_range=[-5,5]",
          "species.ions.v_points=320",
          "species.ions.initial=(1+0.3*sin(k*x))*maxwellian(v,0.2,0.5)/2"};
}

Simulation run(const std::string& method, int steps, const Overrides& changes) {
  return simulate(shipped_case(
      "strong-landau", Overrides{"scheme.method=" + method, "species.electrons.v_range=[-9,9]"} +
                           grid_of(160, 640, 9) + steps_of(steps, duration / steps) + changes));
}

/// For each species. The differences between successive halvings stand for the errors.
void expect_order(int order, const std::string& method, int steps, const Overrides& changes) {
  const std::array runs{run(method, steps, changes), run(method, 2 * steps, changes),
                        run(method, 4 * steps, changes)};
  for (std::size_t species = 0; species < runs[0].f.size(); ++species) {
    const double measured = order_of(largest_difference(runs[0].f[species], runs[1].f[species]),
                                     largest_difference(runs[1].f[species], runs[2].f[species]));
    fmt::print("  order in f of {} = {:.2f}\n", runs[0].setup.species[species].name, measured);
    EXPECT_GT(measured, order - margin);
  }
}

TEST(Order4, HasItsOrderUnderTheSelfField) { expect_order(4, "order4", 8, {}); }
TEST(Order4, KeepsItsOrderUnderADrive) { expect_order(4, "order4", 8, drive()); }
TEST(Order4, KeepsItsOrderWithTwoSpecies) { expect_order(4, "order4", 8, ions()); }

TEST(Order6, HasItsOrderUnderTheSelfField) { expect_order(6, "order6", 4, {}); }

// With any factor of q = dt^2 coupling charge^2 density / mass wrong, the order would be 2.
TEST(Order6, KeepsItsOrderInOtherUnitsAndUnderGravity) {
  const Overrides units{"species.electrons.charge=-1.5", "species.electrons.mass=2.5",
                        "species.electrons.initial=1.2*(1+alpha*cos(k*x))*maxwellian(v,0,1)"};
  expect_order(6, "order6", 4, units + Overrides{"field.coupling=0.7"});
  expect_order(6, "order6", 4, units + Overrides{"field.coupling=-0.4"});
}

void expect_order_of_energy_balance(int order, const std::string& method) {
  const auto imbalance_with = [&](int steps) {
    const Simulation driven = run(method, steps, drive() + ions());
    const double imbalance = largest_drift(
        driven, [](const Diagnostics& row) { return row.total_energy - row.external_work; });
    EXPECT_LT(imbalance, 0.05 * std::abs(driven.rows.back().external_work));
    return imbalance;
  };
  const double measured = order_of(imbalance_with(10), imbalance_with(20));
  fmt::print("  order under {} = {:.2f}\n", method, measured);
  EXPECT_GT(measured, order - margin) << method;
}

TEST(DrivenRun, KeepsItsEnergyLessTheExternalWorkToTheMethodsOrder) {
  expect_order_of_energy_balance(2, "strang");
  expect_order_of_energy_balance(2, "unsplit");
  expect_order_of_energy_balance(4, "order4");
}

}  // namespace
}  // namespace vlasotile
