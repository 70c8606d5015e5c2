#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/solver/trial.hpp"
#include "variants/table.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile::trial {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Calls `check(solver, ranks)` with a new solver of each variant.
void under_every_variant(const Overrides& physics, const auto& check) {
  const Communicator ranks = Communicator::world();
  for (const Variant& variant : runnable_variants()) {
    SCOPED_TRACE(variant.name);
    const Overrides choice{"parallel.variant=" + std::string(variant.name)};
    TiledSolver solver = make_solver(small_case(choice + physics), ranks, 2);
    check(solver, ranks);
  }
}

TEST(Failure, OfTheListenerOnTheRootEndsEveryRankWithinAStep) {
  const StepListener failing = [](Step step, const Diagnostics*) {
    if (step == 2) throw RunError("the disk is full");
  };
  under_every_variant({}, [&](TiledSolver& solver, const auto&) {
    EXPECT_THAT([&] { solver.advance_to(6, failing); },
                ThrowsMessage<RunError>(HasSubstr("the disk is full")));
    EXPECT_LE(solver.step(), 3);
  });
}

TEST(Failure, OfADriveThatTurnsInfiniteEndsEveryRankAtThatStep) {
  under_every_variant({"field.external=0.1*sqrt(0.25-t)"}, [](TiledSolver& solver, const auto&) {
    EXPECT_THAT([&] { solver.advance_to(6, [](Step, const Diagnostics*) {}); },
                ThrowsMessage<RunError>(HasSubstr("field.external")));
    EXPECT_EQ(solver.step(), 3);
  });
}

TEST(Failure, OfAKickThatIsTooLongComesAfterItsStepIsReported) {
  const Overrides sudden_drive{"field.external=t > 0.25 ? 1e15 : 0"};
  under_every_variant(sudden_drive, [](TiledSolver& solver, const Communicator& ranks) {
    Step reported = -1;
    EXPECT_THAT(
        [&] { solver.advance_to(6, [&](Step step, const Diagnostics*) { reported = step; }); },
        ThrowsMessage<RunError>(HasSubstr("at step 3")));
    EXPECT_EQ(reported, ranks.is_root() ? 3 : -1);
  });
}

}  // namespace
}  // namespace vlasotile::trial
