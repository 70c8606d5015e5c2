#include "reference/reference_solver.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <string>
#include <vector>

#include "base/array_reductions.hpp"
#include "tests/support/wave_fits.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile {
namespace {

using std::numbers::pi;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Species species_of(const std::string& initial, Axis v, double charge = -1, double mass = 1) {
  return {"name", charge, mass, v, Boundary::zero, {initial, "xv", {}, "case.toml:7: initial"}};
}

Formula drive_of(const std::string& text) { return {text, "xt", {}, "case.toml:9: external"}; }

/// Runs to the end of the case.
std::vector<Diagnostics> rows_of(const Case& setup) {
  std::vector<Diagnostics> rows;
  make_reference_solver(setup)->advance_to(
      setup.time.steps, [&](Step, const Diagnostics* row) { rows.push_back(*row); });
  return rows;
}

void ignore_step(Step /*step*/, const Diagnostics* /*row*/) {}

std::vector<double> values_of(const LocalDistribution& f) {
  std::vector<double> values(f.box.points());
  f.read(f.box, values);
  return values;
}

/// The largest error of the first species' f at the end of the case, leaving out `margin` rows at
/// each end of the v range.
double final_error(const Case& setup, const std::function<double(double x, double v)>& exact,
                   int margin = 0) {
  const auto solver = make_reference_solver(setup);
  solver->advance_to(setup.time.steps, ignore_step);
  const std::vector<double> f = values_of(solver->snapshot().f[0]);
  const Axis& v = setup.species[0].v;
  double error = 0;
  for (int row = margin; row < v.points - margin; ++row) {
    for (int column = 0; column < setup.x.points; ++column) {
      const double expected = exact(setup.x.centre(column), v.centre(row));
      error = std::max(error, std::abs(f[row * setup.x.points + column] - expected));
    }
  }
  return error;
}

class Reference : public testing::TestWithParam<Method> {
 protected:
  Reference() {
    setup.x = {0, 4 * pi, 32};
    setup.species = {species_of("(1 + 0.001*cos(x/2)) * maxwellian(v, 0, 1)", {-6, 6, 128})};
    setup.time = {.dt = 0.1, .start = 0, .steps = 10};
    setup.scheme.method = GetParam();
  }

  Case setup;
};

INSTANTIATE_TEST_SUITE_P(Methods, Reference, testing::Values(Method::strang, Method::unsplit),
                         [](const auto& method) {
                           return method.param == Method::strang ? "strang" : "unsplit";
                         });

// Interpolating a unit sine on nodes h apart errs by at most h^(d+1) / (d+1)! times the product of
// the distances to the nodes, which is largest in the middle of a cell.
TEST_P(Reference, FreeStreamingMeetsLagrangesErrorBoundAtAnyDisplacement) {
  setup.x = {-1, 2 * pi - 1, 17};
  setup.field.coupling = 0;
  setup.species = {species_of("sin(x)", {-5, 6, 23})};
  for (const int degree : {3, 5, 7, 9}) {
    double bound = 1;
    for (int node = 0; node <= degree; ++node) {
      bound *= setup.x.spacing() * std::abs(node - degree / 2.0) / (node + 1);
    }
    setup.scheme.degree = degree;
    for (const double dt : {0.03, 41.3}) {
      setup.time = {.dt = dt, .start = 0, .steps = 1};
      EXPECT_LE(final_error(setup, [&](double x, double v) { return std::sin(x - v * dt); }), bound)
          << "degree " << degree << ", dt " << dt;
    }
  }
}

TEST_P(Reference, AConstantForceShiftsAPolynomialOfTheDegreeExactly) {
  setup.x.points = 3;
  setup.field = {.coupling = 0, .external = drive_of("0.74")};
  setup.time.steps = 1;
  for (const int degree : {3, 5, 7, 9}) {
    setup.scheme.degree = degree;
    setup.species = {species_of("v^" + std::to_string(degree), {-1, 1, 30}, 3, 2)};
    const auto exact = [&](double, double v) { return std::pow(v - 1.5 * 0.74 * 0.1, degree); };
    EXPECT_LT(final_error(setup, exact, 12), 1e-14) << "degree " << degree;
  }
}

// Both methods follow a parabola exactly, which leaves the interpolation error, near 1e-8 here.
TEST_P(Reference, AConstantForceMovesFAlongParabolas) {
  setup.field = {.coupling = 0, .external = drive_of("-0.7")};
  setup.species = {species_of("cos(x/2) * exp(-v^2/2)", {-8, 8, 128})};
  setup.scheme.degree = 9;
  const auto exact = [](double x, double v) {
    return std::cos((x - v + 0.35) / 2) * std::exp(-(v - 0.7) * (v - 0.7) / 2);
  };
  EXPECT_LT(final_error(setup, exact), 1e-7);
}

TEST_P(Reference, WhatLeavesTheVRangeIsLostOrWrapsAround) {
  setup.field = {.coupling = 0, .external = drive_of("-10")};
  setup.species = {species_of("v", {0, 4, 8})};
  setup.time.steps = 1;
  EXPECT_LT(final_error(setup, [](double, double v) { return std::max(v - 1, 0.0); }), 1e-13);
  setup.field.external = drive_of("-1e30");
  EXPECT_EQ(final_error(setup, [](double, double) { return 0; }), 0);

  setup.field.external = drive_of("-410");
  setup.species[0].v_boundary = Boundary::periodic;
  EXPECT_LT(final_error(setup, [](double, double v) { return std::fmod(v + 3, 4); }), 1e-12);
}

// Both methods integrate a force linear in t exactly: from t = 2 to 3, dv = (q/m) (9 - 4)/2.
TEST_P(Reference, ADriveGivesEachSpeciesItsImpulse) {
  setup.x = {0, 1, 2};
  setup.field = {.coupling = 0, .external = drive_of("t")};
  setup.time.start = 2;
  setup.species = {species_of("maxwellian(v, 0, 1)", {-12, 10, 128}),
                   species_of("maxwellian(v, 0, 1)", {-10, 12, 96}, 2, 8)};
  const Diagnostics last = rows_of(setup).back();
  EXPECT_NEAR(last.species[0].momentum, -2.5, 1e-12);
  EXPECT_NEAR(last.species[1].momentum, 5, 1e-12);
  EXPECT_NEAR(last.species[0].kinetic_energy, (1 + 2.5 * 2.5) / 2, 1e-12);
  EXPECT_NEAR(last.species[1].kinetic_energy, 8 * (1 + 0.625 * 0.625) / 2, 1e-12);
}

TEST_P(Reference, TheWorkOfAConstantForceIsTheEnergyGained) {
  setup.x = {0, 3, 2};
  setup.field = {.coupling = 0, .external = drive_of("0.8")};
  setup.species = {species_of("maxwellian(v, 0.5, 1)", {-10, 12, 128}, 3, 2)};
  for (const Diagnostics& row : rows_of(setup)) {
    const double speed = 0.5 + 1.2 * row.time;
    EXPECT_NEAR(row.external_work, 3 * (speed * speed - 0.25), 1e-12);
    EXPECT_NEAR(row.total_energy - row.external_work, 3 * 1.25, 1e-12);
  }
}

TEST_P(Reference, TheFieldsSolvePoissonsEquationForAllSpecies) {
  setup.field.coupling = -2;
  setup.species = {species_of("1 + cos(x/2)", {0, 1, 4}), species_of("sin(3*x)", {0, 1, 5}, 3, 9)};
  for (const int points : {13, 16}) {
    setup.x = {1, 1 + 4 * pi, points};
    const Snapshot snapshot = make_reference_solver(setup)->snapshot();
    for (int i = 0; i < points; ++i) {
      const double x = setup.x.centre(i);
      EXPECT_NEAR(snapshot.density[1][i], std::sin(3 * x), 1e-13);
      EXPECT_NEAR(snapshot.field[i], 4 * std::sin(x / 2) + 2 * std::cos(3 * x), 1e-13);
      EXPECT_NEAR(snapshot.potential[i], 8 * std::cos(x / 2) - 2 * std::sin(3 * x) / 3, 1e-13);
    }
  }
}

TEST_P(Reference, ALangmuirWaveDampsAtLandausRate) {
  setup.time.steps = 301;
  const auto [omega, gamma] = fit_standing_wave(rows_of(setup), {5, 30});
  const double tolerance = GetParam() == Method::strang ? 0.002 : 0.01;
  EXPECT_NEAR(omega / 1.415662, 1, tolerance);
  EXPECT_NEAR(gamma / -0.153359, 1, tolerance);
}

TEST_P(Reference, AUniformBeamKeepsItsMomentum) {
  setup.species = {species_of("maxwellian(v, 2, 1)", {-7, 11, 64})};
  EXPECT_NEAR(rows_of(setup).back().momentum, 2 * setup.x.length(), 1e-12);
}

TEST_P(Reference, OutputChangesNoBitAndEachStepIsReportedOnce) {
  setup.time.steps = 5;
  const auto undisturbed = make_reference_solver(setup);
  undisturbed->advance_to(5, ignore_step);

  setup.output.diagnostics.interval = 2;
  const auto watched = make_reference_solver(setup);
  std::vector<Step> steps;
  std::vector<Step> steps_with_rows;
  for (const Step last : {0, 0, 3, 5}) {
    watched->advance_to(last, [&](Step step, const Diagnostics* row) {
      steps.push_back(step);
      if (row != nullptr) steps_with_rows.push_back(row->step);
    });
    EXPECT_EQ(watched->snapshot().step, last);
  }
  EXPECT_THAT(steps, ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(steps_with_rows, ElementsAre(0, 2, 4, 5));
  EXPECT_EQ(watched->checksum(), undisturbed->checksum());
}

TEST_P(Reference, TheChecksumCountsPointsThroughTheSpeciesRowByRow) {
  setup.x = {0, 2, 2};
  setup.species = {species_of("x + 2*v", {0, 2, 2}), species_of("x + 2*v", {2, 3, 1})};
  EXPECT_EQ(make_reference_solver(setup)->checksum(),
            hash_of(std::array{1.5, 2.5, 3.5, 4.5, 5.5, 6.5}, 0));
}

TEST_P(Reference, AnInitialFThatIsNotFiniteIsRefusedWithItsPlace) {
  setup.x = {0, 4, 4};
  setup.species = {species_of("1/(x + v - 4)", {0, 2, 2})};
  EXPECT_THAT([&] { rows_of(setup); },
              ThrowsMessage<InputError>(
                  HasSubstr("case.toml:7: initial: f is infinite at x = 3.5, v = 0.5")));
}

TEST_P(Reference, ADriveThatIsNotFiniteIsRefusedAtTheStartAndFailsLater) {
  setup.field.external = drive_of("1/t");
  EXPECT_THAT([&] { rows_of(setup); }, ThrowsMessage<InputError>(HasSubstr("case.toml:9")));
  setup.field.external = drive_of("sqrt(0.25 - t)");
  EXPECT_THAT([&] { rows_of(setup); },
              ThrowsMessage<RunError>(AllOf(HasSubstr("case.toml:9"), HasSubstr("t = 0.3"))));
}

TEST_P(Reference, AnOverflowEndsTheRunAtItsStep) {
  setup.field.external = drive_of("1e300");
  setup.time.dt = 1e10;
  EXPECT_THAT([&] { rows_of(setup); }, ThrowsMessage<RunError>(HasSubstr("finite at step 1 ")));
}

}  // namespace
}  // namespace vlasotile
