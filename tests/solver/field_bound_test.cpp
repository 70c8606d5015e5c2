#include "planning/field_bound.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/solver/trial.hpp"

namespace vlasotile::trial {
namespace {

class Bound : public testing::Test {
 protected:
  /// Takes a stage whose longest kick is `cells`, and returns the bound in cells.
  int follow(double cells) {
    const double acceleration = cells * setup.species[0].v.spacing() / setup.time.dt;
    if (bound.follow(stage++, {&acceleration, 1})) ++changes;
    return bound.reaches(tiling).front().species[0].v.cells.hi;
  }

  const Case setup = small_case({"species.electrons.v_points=400"});
  const Tiling tiling{{48, 48, true}, {{400, 400, false}}};
  FieldBound bound{setup, {{operators::kick(setup.time.dt), operators::drift(setup.time.dt)}}};
  StageIndex stage = 0;
  int changes = 0;
};

TEST_F(Bound, FallsWithinFortyStepsOfAPulse) {
  for (int calm_steps = 0; calm_steps < 3; ++calm_steps) follow(0.1);
  EXPECT_GT(follow(100), 100);
  for (int step = 1; step < 40; ++step) EXPECT_GT(follow(2.1), 100);
  EXPECT_EQ(follow(2.1), 3);
  EXPECT_EQ(changes, 2);
}

TEST_F(Bound, CoversAStandingWaveAndSoonStopsChanging) {
  int early_changes = 0;
  for (int step = 0; step < 20000; ++step) {
    const double cells = 50 * std::abs(std::cos(step * 0.005));
    ASSERT_GT(follow(cells), cells);
    if (step < 10000) early_changes = changes;
  }
  EXPECT_LT(changes, 60);
  EXPECT_EQ(changes, early_changes);
}

}  // namespace
}  // namespace vlasotile::trial
