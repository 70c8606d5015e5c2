// The linear frequencies and rates are roots of the kinetic dispersion relation.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <tuple>

#include "tests/physics/simulation.hpp"
#include "tests/support/wave_fits.hpp"

namespace vlasotile {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

auto within_percent(double percent, double expected) {
  return DoubleNear(expected, percent / 100 * std::abs(expected));
}

/// Also prints the figure, for the tables of docs/cases.md.
void expect_figure(const std::string& name, double measured, double expected, double percent) {
  fmt::print("  {} = {:.9g}\n", name, measured);
  EXPECT_THAT(measured, within_percent(percent, expected)) << name;
}

Overrides grid_of(int x_points, int v_points, double v_min, double v_max,
                  const std::string& species = "electrons") {
  return {fmt::format("space.points={}", x_points),
          fmt::format("species.{}.v_points={}", species, v_points),
          fmt::format("species.{}.v_range=[{},{}]", species, v_min, v_max)};
}

double momentum_of(const Diagnostics& row) { return row.momentum; }

/// Each case must give its values as shipped, and also on a coarser grid, with either solver.
class ShippedCase : public testing::TestWithParam<std::tuple<std::string, bool, std::string>> {
 protected:
  static const std::string& method() { return std::get<0>(GetParam()); }

  static Simulation run(const std::string& name, const Overrides& coarse_grid,
                        const Overrides& changes) {
    const bool coarse = std::get<1>(GetParam());
    return simulate(shipped_case(
        name, Overrides{"scheme.method=" + method(), "field.solver=" + std::get<2>(GetParam())} +
                  changes + (coarse ? coarse_grid : Overrides{})));
  }

  static void expect_landau_damping(const Overrides& changes, Wave theory) {
    const Simulation landau = run("landau", grid_of(32, 128, -6, 6), changes);
    const Wave wave = fit_standing_wave(landau.rows, {5, 30});
    const double percent = method() == "unsplit" ? 1 : 0.2;
    expect_figure("omega", wave.omega, theory.omega, percent);
    expect_figure("gamma", wave.gamma, theory.gamma, percent);
  }
};

INSTANTIATE_TEST_SUITE_P(Methods, ShippedCase,
                         testing::Combine(testing::Values("strang", "unsplit"), testing::Bool(),
                                          testing::Values("spectral", "local")),
                         [](const auto& test) {
                           return std::get<0>(test.param) +
                                  (std::get<1>(test.param) ? "_coarse_" : "_as_shipped_") +
                                  std::get<2>(test.param);
                         });

TEST_P(ShippedCase, ALangmuirWaveDampsAtLandausRate) {
  expect_landau_damping({}, {.omega = 1.415662, .gamma = -0.153359});
}

TEST_P(ShippedCase, ALongerLangmuirWaveDampsAtLandausRate) {
  expect_landau_damping({"constants.k=0.4"}, {.omega = 1.285057, .gamma = -0.066128});
}

TEST_P(ShippedCase, AStrongWaveDampsAndThenGrowsAgain) {
  const Simulation strong = run("strong-landau", grid_of(64, 256, -6, 6), {"time.end=41"});
  constexpr TimeRange damping{1, 5};
  EXPECT_THAT(energy_maxima(strong.rows, damping).times,
              ElementsAre(within_percent(1, 2.44), within_percent(1, 4.54)));
  expect_figure("gamma", fit_standing_wave(strong.rows, damping).gamma, -0.292, 1);
  expect_figure("gamma", fit_standing_wave(strong.rows, {20, 40}).gamma, 0.0816, 1);
}

TEST_P(ShippedCase, TwoStreamsGrowARippleAtTheLinearRate) {
  const Simulation streams = run("two-stream", grid_of(32, 128, -9, 9), {"time.end=45"});
  expect_figure("gamma", fit_first_mode(streams.rows, {30, 45}).gamma, 0.225844, 0.5);
}

TEST_P(ShippedCase, ABumpOnTheTailDrivesATravellingWaveAndMomentumHolds) {
  const Simulation bump = run("bump-on-tail", grid_of(32, 128, -8, 9), {"time.end=40"});
  const Wave wave = fit_first_mode(bump.rows, {25, 40});
  expect_figure("omega", wave.omega, 1.001218, 1);
  expect_figure("gamma", wave.gamma, 0.198098, 1);

  // A mean current left in the predicted field would take dt^2/2 of the momentum at every step.
  const double beam_momentum = 0.1 * 4.5 * bump.setup.x.length();
  EXPECT_NEAR(bump.rows.front().momentum, beam_momentum, 1e-9 * beam_momentum);
  EXPECT_LT(largest_drift(bump, momentum_of), 1e-6 * beam_momentum);
}

TEST_P(ShippedCase, AnIonAcousticWaveDampsAtTheLinearRate) {
  const Simulation sound = run("ion-acoustic", {"space.points=16"}, {});
  const Wave wave = fit_standing_wave(sound.rows, {100, 450});
  expect_figure("omega", wave.omega, 0.0550796, 1);
  expect_figure("gamma", wave.gamma, -0.00353428, 1);
}

TEST_P(ShippedCase, GravityGrowsARippleAtJeansRate) {
  const Simulation stars = run("jeans", grid_of(32, 128, -6, 6, "stars"), {"time.end=12"});
  expect_figure("gamma", fit_first_mode(stars.rows, {5, 12}).gamma, 0.687202, 0.5);
}

TEST_P(ShippedCase, ADampedWaveEchoesAtTwiceTheTimeOfThePulse) {
  const Simulation echo = run("echo", grid_of(32, 256, -6, 6), {"time.end=50"});
  const auto late_amplitude = [](const Diagnostics& row) {
    return row.time < 30 ? 0 : row.modes.at(0).amplitude;
  };
  const Diagnostics peak = std::ranges::max(echo.rows, {}, late_amplitude);
  expect_figure("time", peak.time, 40, 1);
  expect_figure("height", late_amplitude(peak), 7.9e-4, 1);
}

TEST_P(ShippedCase, ABunchTurnsRigidlyInAFocusingChannel) {
  constexpr double peak = 2 / std::numbers::pi;
  const auto bunch_at = [](double x0, double v0) {
    return [=](double x, double v) {
      return peak * std::exp(-2 * ((x - x0) * (x - x0) + (v - v0) * (v - v0)));
    };
  };
  const Overrides coarse = grid_of(120, 120, -6, 6, "beam");
  const double quarter = largest_error(run("beam", coarse, {"time.end=pi/2"}), bunch_at(0, -2));
  const double whole = largest_error(run("beam", coarse, {}), bunch_at(2, 0));
  fmt::print("  errors over the peak = {:.3g}, {:.3g}\n", quarter / peak, whole / peak);
  EXPECT_LT(quarter, 0.002 * peak);
  EXPECT_LT(whole, 0.002 * peak);
}

// SeLaLib's result is that of "strang" at this step, on the coarse grid.
TEST(Keen, TheDriveGivesTheKineticEnergyThatSeLaLibFinds) {
  for (const Overrides& grid :
       {Overrides{}, grid_of(64, 256, -6, 6), Overrides{"field.solver=local"}}) {
    const Simulation keen = simulate(shipped_case("keen", grid + Overrides{"time.end=100"}));
    const double first = keen.rows.front().kinetic_energy;
    const double last = keen.rows.back().kinetic_energy;
    fmt::print("  kinetic energy = {:.9g}, {:.9g}\n", first, last);
    EXPECT_NEAR(first, 12.0830478, 1e-6);
    EXPECT_NEAR(last, 12.1130964, 1e-6);
  }
}

// For phi = psi sech^4(x/4), the integral of E^2/2 is 64 psi^2/315.
TEST(SchamelHole, KeepsTheFieldOfItsPotentialAndItsShape) {
  for (const char* solver : {"field.solver=spectral", "field.solver=local"}) {
    const Simulation hole = simulate(shipped_case("schamel-hole", {solver}));
    const auto field_energy_of = [](const Diagnostics& row) { return row.field_energy; };
    const double theory = 64 * 0.1 * 0.1 / 315;
    expect_figure("field energy", hole.rows.front().field_energy, theory, 1);
    expect_figure("field energy", hole.rows.back().field_energy, theory, 1);
    EXPECT_LT(largest_drift(hole, field_energy_of), 0.02 * theory);
    // The density that Poisson's equation asks for is 1 + phi'', and phi'' is -psi/4 at x = 0.
    expect_figure("depth", 1 - std::ranges::min(hole.density[0]), 0.1 / 4, 3);
  }
}

/// The mean of the first species' f over x, in each row whose v is in a range.
std::vector<double> mean_f_between(const Simulation& run, double v_min, double v_max) {
  const Axis& v = run.setup.species[0].v;
  const std::size_t columns = run.setup.x.points;
  std::vector<double> means;
  for (int row = 0; row < v.points; ++row) {
    if (v.centre(row) < v_min || v.centre(row) > v_max) continue;
    means.push_back(mean_of(std::span(run.f[0]).subspan(row * columns, columns)));
  }
  return means;
}

// The height at which a plateau holds as many electrons as the dip and the beam that it replaces.
TEST(Quasilinear, TheBeamRelaxesToThePlateauOfEqualArea) {
  constexpr double plateau = 0.00316066;
  const auto [dip, beam] = std::ranges::minmax(
      mean_f_between(simulate(shipped_case("quasilinear", {"time.steps=0"})), 3.7, 5.2));
  EXPECT_GT(beam - dip, 0.5 * plateau);
  for (const char* solver : {"field.solver=spectral", "field.solver=local"}) {
    const auto [least, most] = std::ranges::minmax(
        mean_f_between(simulate(shipped_case("quasilinear", {solver})), 3.7, 5.2));
    expect_figure("least f", least, plateau, 1);
    expect_figure("largest f", most, plateau, 1);
  }
}

TEST(Quasilinear, TheWavesConvergeAsTheGridIsRefined) {
  std::vector<double> energies;
  for (const int points : {256, 512, 1024}) {
    const Overrides changes{"time.end=200", fmt::format("space.points={}", points)};
    energies.push_back(simulate(shipped_case("quasilinear", changes)).rows.back().field_energy);
  }
  expect_figure("field energy", energies[1], energies[2], 1);
  EXPECT_GT(order_of(energies[1] - energies[0], energies[2] - energies[1]), 4);
}

TEST(Richard2018, HasThePapersSizeAndMovesNoParticleAWholeCell) {
  const Case setup = shipped_case("richard-2018", {});
  const Species& electrons = setup.species.at(0);
  EXPECT_EQ(setup.x.points, 8192);
  EXPECT_EQ(electrons.v.points, 8192);
  EXPECT_EQ(electrons.v_boundary, Boundary::periodic);
  EXPECT_EQ(setup.time.steps, 1000);
  EXPECT_EQ(setup.scheme.method, Method::unsplit);
  EXPECT_THAT(setup.parallel.tile, testing::Optional(ElementsAre(64, 64)));
  EXPECT_EQ(setup.output.snapshots.interval, Cadence::never);
  EXPECT_LT(electrons.v.max * setup.time.dt, setup.x.spacing());
}

// The moment equations give mode 1 as alpha/k (1 - (1 + k^2) t^2/2 + c t^4), with c near 0.1: its
// linear part is (1 + 4 k^2 + 3 k^4)/24.
TEST(Richard2018, ShrunkItsFieldFollowsTheSeriesInTime) {
  const Simulation run = simulate(
      shipped_case("richard-2018", {"space.points=192", "species.electrons.v_points=192"}));
  constexpr double k = 0.5;
  constexpr double alpha = 0.5;
  ASSERT_DOUBLE_EQ(run.rows.back().time, 0.2);
  for (const Diagnostics& row : run.rows) {
    const double t = row.time;
    // The Maxwellian has 2e-9 of its particles outside the v range.
    ASSERT_NEAR(row.modes.at(0).amplitude, alpha / k * (1 - (1 + k * k) * t * t / 2),
                std::pow(t, 4) / 8 + 1e-8)
        << "t = " << t;
  }
  const auto energy_of = [](const Diagnostics& row) { return row.total_energy; };
  EXPECT_LT(largest_drift(run, energy_of), 1e-7 * run.rows.front().total_energy);
}

}  // namespace
}  // namespace vlasotile
