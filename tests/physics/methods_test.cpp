#include <gtest/gtest.h>

#include "physics/drive.hpp"
#include "physics/stage_sequence.hpp"
#include "tests/physics/simulation.hpp"

namespace vlasotile {
namespace {

TEST(Methods, EachStepCarriesFForDtAlongBothAxesWhileTheClosingKickIsOwed) {
  for (const std::string method : spellings(Method{})) {
    const Case setup = shipped_case("landau", {"scheme.method=" + method, "time.dt=0.01"});
    const StageSequence stages(time_step_of(setup, 0), setup.time);
    double in_x = 0;
    double in_v = stages.owed_at(3).time_in_v();
    for (StageIndex stage = 0; stage < stages.first_of(3); ++stage) {
      EXPECT_NEAR(stages.start_time(stage), in_x, 1e-16) << method;
      in_x += stages.operators_of(stage).time_in_x();
      in_v += stages.operators_of(stage).time_in_v();
    }
    EXPECT_NEAR(in_x, 0.03, 1e-16) << method;
    EXPECT_NEAR(in_v, 0.03, 1e-16) << method;
  }
}

TEST(Drive, KeepsAStagesValuesWhileTheNextStagesAreAskedFor) {
  const Case setup = shipped_case("landau", {"field.external=t"});
  const StageSequence stages(outline_of_step(setup), setup.time);
  Drive drive(setup, stages, ColumnWindow::whole(setup.x.points), 1);
  for (const StageIndex stage : {1, 2, 2}) {
    drive.evaluate(stage, {});
    EXPECT_EQ(drive.close(stage), setup.time.at(stage));
  }
  EXPECT_EQ(drive.at(1).back(), setup.time.at(1));
  EXPECT_EQ(drive.at(2).back(), setup.time.at(2));
}

TEST(Methods, AListThatNoKernelFusesIsNotRunAsAnother) {
  const OperatorList reversed{operators::drift(1), operators::kick(1)};
  EXPECT_THROW((void)reversed.kernel(), std::logic_error);
}

}  // namespace
}  // namespace vlasotile
