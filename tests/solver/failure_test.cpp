#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/solver/trial.hpp"
#include "variants/table.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile::trial {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Overrides under(const Variant& variant) {
  return {"parallel.variant=" + std::string(variant.name)};
}

TEST(Failure, OfTheListenerOnTheRootEndsEveryRankWithinAStep) {
  const Communicator ranks = Communicator::world();
  for (const Variant& variant : runnable_variants()) {
    SCOPED_TRACE(variant.name);
    TiledSolver solver = make_solver(small_case(under(variant)), ranks, 2);
    const StepListener failing = [](Step step, const Diagnostics*) {
      if (step == 2) throw RunError("the disk is full");
    };
    EXPECT_THAT([&] { solver.advance_to(6, failing); },
                ThrowsMessage<RunError>(HasSubstr("the disk is full")));
    EXPECT_LE(solver.step(), 3);
  }
}

TEST(Failure, OfADriveThatTurnsInfiniteEndsEveryRankAtThatStep) {
  const Communicator ranks = Communicator::world();
  for (const Variant& variant : runnable_variants()) {
    SCOPED_TRACE(variant.name);
    const Case setup = small_case(under(variant) + Overrides{"field.external=0.1*sqrt(0.25-t)"});
    TiledSolver solver = make_solver(setup, ranks, 2);
    EXPECT_THAT([&] { solver.advance_to(6, [](Step, const Diagnostics*) {}); },
                ThrowsMessage<RunError>(HasSubstr("field.external")));
    EXPECT_EQ(solver.step(), 3);
  }
}

TEST(Failure, OfAKickThatIsTooLongComesAfterItsStepIsReported) {
  const Communicator ranks = Communicator::world();
  for (const Variant& variant : runnable_variants()) {
    SCOPED_TRACE(variant.name);
    const Case setup = small_case(under(variant) + Overrides{"field.external=t > 0.25 ? 1e15 : 0"});
    TiledSolver solver = make_solver(setup, ranks, 2);
    Step reported = -1;
    EXPECT_THAT(
        [&] { solver.advance_to(6, [&](Step step, const Diagnostics*) { reported = step; }); },
        ThrowsMessage<RunError>(HasSubstr("at step 3")));
    EXPECT_EQ(reported, ranks.is_root() ? 3 : -1);
  }
}

}  // namespace
}  // namespace vlasotile::trial
