#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "tests/physics/simulation.hpp"
#include "tests/support/wave_fits.hpp"

namespace vlasotile {
namespace {

using std::numbers::pi;

constexpr std::array degrees{3, 5, 7, 9};

// strong-landau.toml, from which every case here is made.
constexpr double k = 0.5;
constexpr double alpha = 0.5;
constexpr double length = 2 * pi / k;

double maxwellian(double v) { return std::exp(-v * v / 2) / std::sqrt(2 * pi); }
double initial_f(double x, double v) { return (1 + alpha * std::cos(k * x)) * maxwellian(v); }

/// No self-field, and an acceleration given as a formula in t. The electrons' charge is -1.
Overrides accelerated_by(const std::string& acceleration) {
  return {"field.coupling=0", fmt::format("field.external=\"-({})\"", acceleration)};
}

/// f at time t under a uniform force that has given a particle at rest this speed and distance.
PhaseSpaceFunction moved(double t, double speed, double distance) {
  return [=](double x, double v) { return initial_f(x - (v - speed) * t - distance, v - speed); };
}

/// Lagrange's remainder, where it is greatest, for a function whose derivative of order degree + 1
/// is at most 1: the product of the distances from mid-cell to the nodes, over (degree + 1)!.
double remainder_bound(int degree, double spacing) {
  double bound = 1;
  for (int node = 0; node <= degree; ++node) {
    bound *= std::abs(node - degree / 2.0) * spacing / (node + 1);
  }
  return bound;
}

class AnyMethod : public testing::TestWithParam<std::string> {
 protected:
  static Simulation run(const Overrides& changes) {
    return simulate(
        shipped_case("strong-landau", Overrides{"scheme.method=" + GetParam()} + changes));
  }
};

class SplitMethod : public AnyMethod {};

std::string method_name(const testing::TestParamInfo<std::string>& test) { return test.param; }

INSTANTIATE_TEST_SUITE_P(Methods, AnyMethod, testing::Values("strang", "unsplit"), method_name);
INSTANTIATE_TEST_SUITE_P(Methods, SplitMethod, testing::Values("strang", "order4", "order6"),
                         method_name);

// The interpolation amplifies no harmonic, so the errors of the steps at most add up.
TEST_P(AnyMethod, FreeStreamingMeetsLagrangesErrorBoundAtAnyStep) {
  constexpr int steps = 5;
  constexpr int points = 23;
  for (const int degree : degrees) {
    for (const double dt : {0.01, 0.37, 29.3}) {
      const Simulation free =
          run(grid_of(points, 67, degree) + steps_of(steps, dt) + accelerated_by("0"));
      EXPECT_LE(largest_error(free, moved(steps * dt, 0, 0)),
                steps * alpha * maxwellian(0) * remainder_bound(degree, k * length / points))
          << "degree " << degree << ", dt " << dt;
    }
  }
}

// Rows sit at odd multiples of dv/2, so at the recurrence time each has moved by half a period.
TEST_P(AnyMethod, ARippleMixesAwayAndReturnsInvertedAtTheRecurrenceTime) {
  const auto expect_ripple = [](double time, double amplitude) {
    const Simulation free = run(grid_of(64, 64, 9) + steps_of(7, time / 7) + accelerated_by("0"));
    std::vector<double> expected(free.setup.x.points);
    for (int i = 0; i < free.setup.x.points; ++i) {
      expected[i] = 1 + amplitude * std::cos(k * free.setup.x.centre(i));
    }
    EXPECT_LT(largest_difference(free.density[0], expected), 1e-12) << "t = " << time;
  };
  for (const double t : {1.0, 4.0, 20.0}) expect_ripple(t, alpha * std::exp(-k * k * t * t / 2));
  constexpr double dv = 16.0 / 64;
  expect_ripple(length / dv, -alpha);
}

// Both methods follow a parabola exactly, however long the step: only interpolation errs.
TEST_P(AnyMethod, AConstantForceMovesFAlongParabolas) {
  constexpr double a = 0.4;
  constexpr double t = 2.1;
  const Simulation pushed = run(grid_of(48, 256, 9) + steps_of(3, t / 3) + accelerated_by("0.4"));
  EXPECT_LT(largest_error(pushed, moved(t, a * t, a * t * t / 2)), 1e-10);
  for (const Diagnostics& row : pushed.rows) {
    const double speed = a * row.time;
    EXPECT_NEAR(row.momentum, length * speed, 1e-9);
    EXPECT_NEAR(row.kinetic_energy, length * (1 + speed * speed) / 2, 1e-9);
    EXPECT_NEAR(row.external_work, length * speed * speed / 2, 1e-9);
  }
}

// An order tends to its limit as the spacing shrinks; a quarter allows for the terms after it.
TEST_P(AnyMethod, TheErrorInXFallsAtOneOrderAboveTheDegree) {
  for (const int degree : degrees) {
    const auto error_with = [&](int points) {
      return largest_error(run(grid_of(points, 256, degree) + steps_of(2, 3) + accelerated_by("0")),
                           moved(6, 0, 0));
    };
    EXPECT_GT(order_of(error_with(16), error_with(32)), degree + 0.75) << "degree " << degree;
  }
}

// Kicks move a third or two thirds of a cell on both grids, where the remainder's factor is equal.
TEST_P(AnyMethod, TheErrorInVFallsAtOneOrderAboveTheDegree) {
  for (const int degree : degrees) {
    const auto error_with = [&](int points) {
      const Simulation pushed = run(grid_of(8, points, degree) + steps_of(4, 1) +
                                    accelerated_by("1/12") + Overrides{"constants.alpha=0"});
      return largest_error(pushed, [](double, double v) { return maxwellian(v - 4.0 / 12); });
    };
    EXPECT_GT(order_of(error_with(128), error_with(256)), degree + 0.75) << "degree " << degree;
  }
}

TEST_P(AnyMethod, TheErrorUnderAnOscillatingForceIsOfSecondOrderInTime) {
  constexpr double t = 2;
  const auto error_with = [](int steps) {
    return largest_error(
        run(grid_of(32, 128, 9) + steps_of(steps, t / steps) + accelerated_by("cos(t)")),
        moved(t, std::sin(t), 1 - std::cos(t)));
  };
  EXPECT_GT(order_of(error_with(10), error_with(20)), 1.9);
}

// With no closed form at hand, the differences between successive halvings stand for the errors.
TEST_P(AnyMethod, TheErrorUnderTheSelfFieldIsOfSecondOrderInTime) {
  const auto f_with = [](int steps) {
    return run(grid_of(64, 256, 9) + steps_of(steps, 4.0 / steps)).f[0];
  };
  const std::vector<double> middle = f_with(40);
  EXPECT_GT(
      order_of(largest_difference(f_with(20), middle), largest_difference(middle, f_with(80))),
      1.9);
}

TEST_P(SplitMethod, TheParticleNumberHoldsToRoundingWhereNothingLeaves) {
  const Overrides periodic{"species.electrons.v_boundary=periodic",
                           "species.electrons.v_range=[-3,3]"};
  const Overrides wide{"species.electrons.v_range=[-8,8]"};
  const auto number_of = [](const Diagnostics& row) { return row.species.at(0).number; };
  for (const int degree : degrees) {
    for (const Overrides& v_range : {periodic, wide}) {
      const Simulation wave = run(grid_of(37, 131, degree) + steps_of(100, 0.1) + v_range);
      EXPECT_NEAR(number_of(wave.rows.front()), length, 0.003 * length);
      EXPECT_LT(largest_drift(wave, number_of), 1e-13 * length)
          << "degree " << degree << ", " << v_range.front();
    }
  }
}

// With f = n M(v; u, s), -f ln f integrates to n length (1/2 + ln(s sqrt(2 pi) / n)). The narrow
// Maxwellian underflows to 0 in its tails.
TEST_P(AnyMethod, TheEntropyOfAMaxwellianHasItsClosedForm) {
  constexpr double n = 1.7;
  for (const double s : {0.15, 0.8}) {
    const Simulation still =
        run(grid_of(19, 256, 5) + steps_of(3, 0.1) +
            Overrides{"output.entropy=true",
                      fmt::format("species.electrons.initial={}*maxwellian(v,0.3,{})", n, s)});
    ASSERT_EQ(still.rows.size(), 4);
    for (const Diagnostics& row : still.rows) {
      EXPECT_NEAR(row.species.at(0).entropy.value_or(NAN),
                  n * length * (0.5 + std::log(s * std::sqrt(2 * pi) / n)), 1e-11)
          << "s " << s << ", step " << row.step;
    }
  }
}

/// A Langmuir wave so long that Landau damping is negligible: omega^2 = 1 + 3 k^2.
Simulation long_wave(const std::string& method, int steps, double dt) {
  return simulate(shipped_case(
      "landau", Overrides{"scheme.method=" + method, "constants.k=0.02", "constants.alpha=1e-9"} +
                    grid_of(32, 64, 9) + steps_of(steps, dt)));
}

TEST(LongWave, GrowsSpuriouslyUnderUnsplitAlone) {
  constexpr double dt = 0.2;
  const auto growth = [](const std::string& method) {
    return fit_standing_wave(long_wave(method, 500, dt).rows, {0, 100}).gamma;
  };
  const double spurious = std::pow(1 + 3 * 0.02 * 0.02, 2) * std::pow(dt, 3) / 8;
  EXPECT_NEAR(growth("unsplit"), spurious, 0.02 * spurious);
  EXPECT_NEAR(growth("strang"), 0, 0.02 * spurious);
}

TEST(LongWave, IsStableUnderStrangOnlyWhileOmegaDtIsBelowTwo) {
  const auto gain = [](double dt) {
    const Simulation wave = long_wave("strang", 20, dt);
    return wave.rows.back().max_field / wave.rows.front().max_field;
  };
  EXPECT_LT(gain(1.9), 1.1);
  EXPECT_GT(gain(2.1), 1000);
}

}  // namespace
}  // namespace vlasotile
