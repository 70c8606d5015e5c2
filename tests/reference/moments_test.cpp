#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numbers>

#include "diagnostics/builder.hpp"

namespace vlasotile {
namespace {

/// Two columns of width 1/2, and two species of masses 2 and 10 with the same moments.
class TwoColumns : public testing::Test {
 protected:
  TwoColumns() {
    setup.x = {0, 1, 2};
    setup.time = {.dt = 0.5, .start = 1, .steps = 10};
    setup.species.resize(2);
    setup.species[0].mass = 2;
    setup.species[1].mass = 10;
  }

  [[nodiscard]] Diagnostics build(double kick_time_owed) const {
    const SpeciesMoments moments{density, flux, {}, {}, {}, 20, 5, 9, -0.25};
    return DiagnosticsBuilder(setup).build({4, field, std::array{moments, moments},
                                            std::array{acceleration, acceleration}, kick_time_owed},
                                           1.5);
  }

  Case setup;
  std::array<double, 2> field{1, -3};
  std::array<double, 2> density{2, 6};
  std::array<double, 2> flux{1, 3};
  std::vector<double> acceleration{4, -2};
};

TEST_F(TwoColumns, WithNoKickOwedTheMomentsAreThoseStored) {
  const Diagnostics row = build(0);
  EXPECT_EQ(row.step, 4);
  EXPECT_EQ(row.time, 3);
  EXPECT_EQ(row.external_work, 1.5);
  EXPECT_EQ(row.field_energy, 2.5);
  EXPECT_EQ(row.max_field, 3);
  EXPECT_EQ(row.species[0].number, 4);
  EXPECT_EQ(row.species[0].momentum, 4);
  EXPECT_EQ(row.species[0].kinetic_energy, 20);
  EXPECT_EQ(row.species[0].l1, 5);
  EXPECT_EQ(row.species[0].l2, 3);
  EXPECT_EQ(row.species[0].min, -0.25);
  EXPECT_EQ(row.momentum, 4 + 20);
  EXPECT_EQ(row.kinetic_energy, 20 + 100);
}

// u = (2, -1), so the fluxes become (5, -3) and the second moments gain (4 + 8, -6 + 6).
TEST_F(TwoColumns, AnOwedKickShiftsEachColumn) {
  const SpeciesDiagnostics species = build(0.5).species[0];
  EXPECT_EQ(species.number, 4);
  EXPECT_EQ(species.momentum, 2 * (5 - 3) / 2.0);
  EXPECT_EQ(species.kinetic_energy, 20 + 12 / 2.0);
}

TEST_F(TwoColumns, FieldEnergyCountsDividedByTheCoupling) {
  setup.field.coupling = -0.5;
  EXPECT_EQ(build(0).total_energy, 120 - 5);
  setup.field.coupling = 0;
  EXPECT_EQ(build(0).total_energy, 120);
}

TEST(DiagnosticsBuilder, ModesAreHarmonicsInAbsoluteXAndZeroFromNyquistOn) {
  for (const int points : {19, 20, 601}) {
    Case setup;
    setup.x = {-1.3, 3.7, points};
    setup.output.modes = 302;
    std::vector<double> field(points);
    for (int i = 0; i < points; ++i) {
      const double angle = 2 * std::numbers::pi * setup.x.centre(i) / 5;
      field[i] = 2 * std::cos(angle + 0.7) + 0.5 * std::cos(9 * angle - 2.9);
    }
    const Diagnostics row = DiagnosticsBuilder(setup).build({0, field});
    ASSERT_EQ(row.modes.size(), 302);
    EXPECT_NEAR(row.modes[0].amplitude, 2, 1e-13);
    EXPECT_NEAR(row.modes[0].phase, 0.7, 1e-13);
    EXPECT_NEAR(row.modes[1].amplitude, 0, 1e-13);
    EXPECT_NEAR(row.modes[8].amplitude, 0.5, 1e-13);
    EXPECT_NEAR(row.modes[8].phase, -2.9, 1e-13);
    EXPECT_EQ(row.modes[(points - 1) / 2].amplitude, 0);
    EXPECT_EQ(row.modes.back().amplitude, 0);
    EXPECT_NEAR(row.field_energy, 5 * (4 + 0.25) / 4, 1e-13);
  }
}

}  // namespace
}  // namespace vlasotile
