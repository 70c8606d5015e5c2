// The orders and the exact properties of the schemes for walls, sources and Boltzmann electrons.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

#include "physics/tridiagonal.hpp"
#include "tests/physics/simulation.hpp"

namespace vlasotile {
namespace {

using trial::small_case;

const Overrides free_streaming{"field.coupling=0", "wall.left.potential=0",
                               "wall.right.potential=0", "space.range=[0,10]"};

double energy_not_accounted_for(const Diagnostics& row) {
  return row.total_energy - row.energy_input;
}

TEST(FlowAccounts, TheParticlesBalanceToRoundingInEveryScenario) {
  for (const trial::Scenario& scenario : trial::bounded_scenarios()) {
    const Simulation run = simulate(small_case(scenario.overrides));
    for (std::size_t index = 0; has_flows(run.setup) && index < run.setup.species.size(); ++index) {
      const auto kept = [&](const Diagnostics& row) {
        return row.species[index].number - row.balance.species[index].net(&Amount::number);
      };
      EXPECT_LT(largest_drift(run, kept), 1e-14 * (run.rows.back().species[index].l1 + 12))
          << scenario.name;
    }
  }
}

// The kick and the drift keep v^2 f exactly, so without a self-field only rounding is left.
TEST(FlowAccounts, WithoutAFieldTheEnergyBalancesToRounding) {
  const Overrides leaking{"species.electrons.left.inflow=(2 + sin(t)) * maxwellian(v, 1, 1)",
                          "species.electrons.sink_rate=x/10",
                          "species.electrons.source=maxwellian(v, x/5, 1)",
                          "species.electrons.v_range=[-3,3]", "time.steps=30"};
  const Simulation run = simulate(small_case(free_streaming + leaking));
  EXPECT_GT(std::abs(run.rows.back().energy_input), 1);
  EXPECT_LT(largest_drift(run, energy_not_accounted_for), 1e-12);
}

TEST(FlowAccounts, WhatAForcePushesOutOfTheVelocityRangeIsCounted) {
  const Simulation run = simulate(small_case(Overrides{
      "field.coupling=0", "field.external=2", "species.electrons.sink_rate=1e-300", "time.end=8"}));
  const Diagnostics& last = run.rows.back();
  EXPECT_NEAR(last.balance.species[0].lost.number, run.setup.x.length(), 1e-6);
  EXPECT_LT(largest_drift(run, energy_not_accounted_for), 1e-5 * last.external_work);
}

TEST(FlowAccounts, TheErrorOfTheEnergyIsOfOrder2) {
  const Overrides smooth{"species.electrons.v_points=192", "time.end=4", "parallel.tile=auto",
                         "species.electrons.initial=maxwellian(v, 0, 1)"};
  const Overrides sources{"species.electrons.source=0.2*(1 + cos(x/2 - t)) * maxwellian(v, 1, 1)",
                          "species.electrons.sink_rate=0.3 + 0.2*sin(x/2)",
                          "species.electrons.sink_target=maxwellian(v, 0, 0.8)"};
  const Overrides inflows{"species.electrons.left.inflow=maxwellian(v, 0, 1) * (1 + sin(t)^3/2)",
                          "species.electrons.right.inflow=maxwellian(v, 0, 1)",
                          "wall.right.potential=0"};
  const Overrides driven = inflows + Overrides{"wall.left.potential=sin(t)^3"};
  const Overrides ions{"species.electrons.charge=1", "boltzmann.temperature=1"};
  const Overrides background{"field.background=1"};
  const std::vector<trial::Scenario> all{
      {"sources", sources},
      {"sources, local", sources + Overrides{"field.solver=local"}},
      {"driven walls", driven + background},
      {"driven walls with no self-field", driven + sources + Overrides{"field.coupling=0"}},
      {"a floating wall and sources",
       inflows + sources + background + Overrides{"wall.left.floating=true"}},
      {"driven mirrors",
       background + Overrides{"wall.left.particles=reflect", "wall.right.particles=reflect",
                              "wall.left.field=sin(t)^3/2", "wall.right.potential=t"}},
      {"Boltzmann electrons and sources", ions + sources},
      {"linear Boltzmann electrons at driven walls",
       ions + driven + Overrides{"boltzmann.model=linear"}},
      {"Boltzmann electrons at driven walls", ions + driven + sources}};
  for (const trial::Scenario& scenario : all) {
    const auto error_on = [&](int points) {
      const Overrides grid{fmt::format("space.points={}", points),
                           fmt::format("time.dt={}", 6.4 / points)};
      return largest_drift(simulate(small_case(smooth + scenario.overrides + grid)),
                           energy_not_accounted_for);
    };
    const double coarse = error_on(128);
    const double fine = error_on(256);
    fmt::print("  {}: {:.2g}, {:.2g}, order {:.2f}\n", scenario.name, coarse, fine,
               order_of(coarse, fine));
    EXPECT_NEAR(order_of(coarse, fine), 2, 0.25) << scenario.name;
  }
}

TEST(Relaxation, IsExactWhereNothingMoves) {
  const Overrides uniform{"species.electrons.initial=maxwellian(v, 0, 1)",
                          "species.electrons.sink_rate=3",
                          "time.dt=0.5",
                          "species.electrons.sink_target=maxwellian(v, 1, 1)",
                          "species.electrons.source=maxwellian(v, -1, 1)",
                          "time.steps=2"};
  const auto maxwellian = [](double v) {
    return std::exp(-v * v / 2) / std::sqrt(2 * std::numbers::pi);
  };
  const auto exact = [&](double, double v) {
    return std::lerp(maxwellian(v - 1) + maxwellian(v + 1) / 3, maxwellian(v), std::exp(-3));
  };
  EXPECT_LT(largest_error(simulate(small_case(uniform)), exact), 1e-14);
}

TEST(Relaxation, IsOfOrder2InASelfConsistentRun) {
  const auto f_with = [](double dt) {
    return simulate(small_case(Overrides{
                        "species.electrons.source=0.3*(1 + cos(k*x - t)) * maxwellian(v, 1, 1)",
                        "species.electrons.sink_rate=0.3 + 0.2*sin(k*x + t)",
                        "species.electrons.v_points=128", "scheme.degree=9", "time.end=2",
                        fmt::format("time.dt={}", dt)}))
        .f[0];
  };
  const std::vector<double> middle = f_with(0.1);
  EXPECT_NEAR(
      order_of(largest_difference(f_with(0.2), middle), largest_difference(middle, f_with(0.05))),
      2, 0.05);
}

TEST(Relaxation, TheFastPathGivesTheFOfTheSlowOne) {
  const auto f_with = [](const std::string& v) {
    return simulate(
               small_case({fmt::format("species.electrons.source=sin(x - t)^2 * exp(-({0})^2) + "
                                       "maxwellian({0}, t, 1)",
                                       v),
                           "species.electrons.sink_rate=1 + cos(x)",
                           fmt::format("species.electrons.sink_target=exp(-x/9 - ({})^2)", v)}))
        .f[0];
  };
  const double difference = largest_difference(f_with("v"), f_with("max(v, -x - 100)"));
  EXPECT_GT(difference, 0);
  EXPECT_LT(difference, 1e-14);
}

// The factors are about exp(-1/T) and exp(1/T).
TEST(Relaxation, ASourceWhoseFactorsWouldLeaveDoublePrecisionIsAddedInFull) {
  for (const double temperature : {0.01, 0.00141, 0.001}) {
    const Simulation run = simulate(small_case(
        {"space.range=[-0.5,0.5]", "species.electrons.v_range=[-0.6,0.6]",
         "species.electrons.initial=0", "field.coupling=0",
         fmt::format("species.electrons.source=exp(-(v^2/2 + 1 - cos(x))/{})", temperature)}));
    EXPECT_NEAR(run.rows.back().species[0].number / (0.6 * 2 * std::numbers::pi * temperature), 1,
                0.002)
        << temperature;
  }
}

// f(x, v, t) = inflow(t - x/v) once a row has crossed the box.
TEST(Walls, AnInflowThatVariesInTimeIsCarriedToHighOrder) {
  const auto error_on = [](int points, double cells_per_step) {
    const Overrides beam{"species.electrons.v_range=[0.9,1.1]",
                         "species.electrons.v_points=1",
                         "species.electrons.initial=2 + sin(x)",
                         "species.electrons.left.inflow=2 - sin(t)",
                         fmt::format("space.points={}", points),
                         fmt::format("time.dt={}", 10 * cells_per_step / points),
                         fmt::format("time.steps={}", std::lround(points / cells_per_step / 2))};
    const Simulation run = simulate(small_case(free_streaming + beam));
    return largest_error(run,
                         [&](double x, double) { return 2 + std::sin(x - run.rows.back().time); });
  };
  EXPECT_GT(order_of(error_on(64, 7.3), error_on(128, 7.3)), 4.5);
  // The flux of a slow row is pinned to the midpoint rule.
  EXPECT_GT(order_of(error_on(64, 0.3), error_on(128, 0.3)), 1.9);
  EXPECT_LT(error_on(64, 1e5 / 3), 1e-6);
}

// The slowest rows look over a hundred units of time ahead.
TEST(Walls, ALaterInflowDoesNotReachSlowRowsEarly) {
  const auto largest_f = [](const std::string& strength) {
    const Overrides keys{"species.electrons.initial=0", "species.electrons.v_points=1024",
                         "time.end=20", "species.electrons.left.inflow=" + strength + "*exp(-v^2)"};
    return largest_magnitude(simulate(small_case(free_streaming + keys)).f[0]);
  };
  // That of exp(-0.3 x/v - v^2) in the first column, at v = 1/4.
  EXPECT_NEAR(largest_f("exp(0.3*(t - 20))"), 0.829, 0.01);
  EXPECT_EQ(largest_f("(t > 20.5)"), 0);
}

TEST(Walls, ASteadyInflowIsCountedInFullEvenIfItCrossesTheBoxInAStep) {
  for (const char* step : {"time.dt=0.01", "time.dt=1", "time.dt=1e7"}) {
    const Simulation run = simulate(small_case(
        free_streaming + Overrides{"species.electrons.v_range=[-2,2]",
                                   "species.electrons.initial=1", "species.electrons.left.inflow=1",
                                   "species.electrons.right.inflow=1", step}));
    EXPECT_LT(largest_error(run, [](double, double) { return 1; }), 1e-13);
    for (const WallFlow& wall : run.rows.back().balance.species[0].walls) {
      EXPECT_NEAR(wall.injected.number / run.rows.back().time, 2, 1e-12) << step;
      EXPECT_NEAR(wall.absorbed.number / run.rows.back().time, 2, 1e-12) << step;
    }
  }
}

/// The largest errors of E and phi at the start, in an empty box with these keys.
std::array<double, 2> field_errors(int points, const Overrides& keys, double (*field)(double),
                                   double (*potential)(double)) {
  const Simulation run =
      simulate(small_case(Overrides{"species.electrons.initial=0", "time.steps=0",
                                    fmt::format("space.points={}", points)} +
                          keys));
  std::array<double, 2> errors{};
  for (int i = 0; i < points; ++i) {
    errors[0] = std::max(errors[0], std::abs(run.field[i] - field(run.setup.x.centre(i))));
    errors[1] = std::max(errors[1], std::abs(run.potential[i] - potential(run.setup.x.centre(i))));
  }
  return errors;
}

TEST(WallField, IsOfOrder8UnderEveryPairOfConditionsIfTheChargeIsEvenAtTheWalls) {
  const Overrides box{R"(space.range=[0,"pi"])", "field.coupling=2",
                      "field.background=(1 + 4*cos(2*x) + cos(x))/2"};
  const auto field = [](double x) { return x + 2 * std::sin(2 * x) + std::sin(x) - 3; };
  const auto potential = [](double x) { return 3 * x - x * x / 2 + std::cos(2 * x) + std::cos(x); };
  const std::string right_potential = "wall.right.potential=3*pi - pi^2/2";
  for (const Overrides& walls :
       {Overrides{"wall.left.potential=2", right_potential},
        Overrides{"wall.left.field=-3", right_potential},
        Overrides{"wall.left.potential=2", "wall.right.field=pi - 3"},
        Overrides{"wall.left.floating=true", "wall.left.charge=-1.5", right_potential},
        Overrides{"wall.left.potential=2", "wall.right.floating=true",
                  "wall.right.charge=(3 - pi)/2"}}) {
    const auto coarse = field_errors(16, box + walls, field, potential);
    const auto fine = field_errors(32, box + walls, field, potential);
    EXPECT_NEAR(order_of(coarse[0], fine[0]), 8, 0.2) << trial::joined(walls);
    EXPECT_NEAR(order_of(coarse[1], fine[1]), 8, 0.2) << trial::joined(walls);
  }
}

TEST(BoltzmannField, IsOfOrder4InAPeriodicBoxAnd2AtWalls) {
  const Overrides electrons{"boltzmann.temperature=0.5", "boltzmann.density=3", "field.coupling=2",
                            "field.background=sin(x)/2 + 3*exp(2*sin(x))"};
  const auto order_with = [&](const Overrides& box) {
    const auto field = [](double x) { return -std::cos(x); };
    const auto potential = [](double x) { return std::sin(x); };
    return order_of(field_errors(128, electrons + box, field, potential)[1],
                    field_errors(256, electrons + box, field, potential)[1]);
  };
  EXPECT_NEAR(order_with({R"(space.range=[0,"2*pi"])"}), 4, 0.1);
  EXPECT_GT(order_with({"space.range=[0,2]", "wall.left.field=-1", "wall.right.potential=sin(2)"}),
            1.9);
}

TEST(BoltzmannField, IsFoundFromAColdStartOnAnyScale) {
  for (const std::string density : {"1e-200", "1e-4", "1", "1e200"}) {
    for (const std::string length : {"1e-3", "10", "1e7"}) {
      const Simulation run = simulate(small_case(
          {"species.electrons.charge=1", "boltzmann.temperature=2", "boltzmann.density=" + density,
           "constants.k=2*pi/" + length, "time.steps=0"}));
      double electrons = 0;
      for (const double potential : run.potential)
        electrons += std::stod(density) * std::exp(potential / 2) / 48;
      EXPECT_NEAR(electrons, mean_of(run.density[0]), 1e-11) << density << ", " << length;
    }
  }
  for (const std::string potential : {"-1e6", "50"}) {
    const Simulation run = simulate(
        small_case({"species.electrons.charge=1", "boltzmann.temperature=1",
                    "wall.left.potential=" + potential, "wall.right.field=0", "time.steps=0"}));
    EXPECT_EQ(run.rows[0].field.walls[left_side].potential, std::stod(potential));
  }
}

TEST(Tridiagonal, SolvesRandomSystemsOfEverySize) {
  std::mt19937 generator(1923);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat.
  const auto any = [&] { return std::uniform_real_distribution(-1.0, 1.0)(generator); };
  for (int trial = 0; trial < 40; ++trial) {
    const int size = 1 + trial / 2;
    const bool is_cyclic = trial % 2 == 0;
    TridiagonalSystem system(size, is_cyclic);
    std::vector<double> x(size);
    std::ranges::generate(x, any);
    const auto at = [&](int i) {
      return is_cyclic || (i >= 0 && i < size) ? x[column_of(i, size)] : 0;
    };
    for (int i = 0; i < size; ++i) {
      system.lower[i] = any();
      system.upper[i] = any();
      system.diagonal[i] = 4 + any();
      system.right[i] =
          system.lower[i] * at(i - 1) + system.diagonal[i] * x[i] + system.upper[i] * at(i + 1);
    }
    const std::span<const double> found = system.solve();
    EXPECT_LT(largest_difference({found.begin(), found.end()}, x), 1e-14) << trial;
  }
}

}  // namespace
}  // namespace vlasotile
