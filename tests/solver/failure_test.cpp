#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/solver/trial.hpp"
#include "variants/table.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile::trial {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Failure : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(FieldSolvers, Failure, testing::Values("spectral", "local"));

/// Calls `check(solver, ranks)` with a new solver of each variant, whose ranks lie along x.
void under_every_variant(const Overrides& physics, const auto& check) {
  const Communicator ranks = Communicator::world();
  for (const Variant& variant : runnable_variants()) {
    const Overrides choice{"parallel.variant=" + std::string(variant.name), "parallel.tile=[8,40]",
                           "field.solver=" + Failure::GetParam()};
    SCOPED_TRACE(joined(choice));
    TiledSolver solver = make_solver(small_case(choice + physics), ranks, 2);
    check(solver, ranks);
  }
}

TEST_P(Failure, OfTheListenerOnTheRootEndsEveryRankWithinAStep) {
  const StepListener failing = [](Step step, const Diagnostics*) {
    if (step == 2) throw RunError("the disk is full");
  };
  under_every_variant({}, [&](TiledSolver& solver, const auto&) {
    EXPECT_THAT([&] { solver.advance_to(6, failing); },
                ThrowsMessage<RunError>(HasSubstr("the disk is full")));
    // The local solver reports a step late.
    EXPECT_LE(solver.step(), GetParam() == "local" ? 4 : 3);
  });
}

// Only the last ranks see the fault, and the root must name its place.
TEST_P(Failure, OfADriveThatTurnsInfiniteEndsEveryRankAtThatStep) {
  const Overrides drive{"field.external=0.1*sqrt(x < 10 ? 1 : 0.25-t)"};
  under_every_variant(drive, [](TiledSolver& solver, const Communicator& ranks) {
    Step reported = -1;
    EXPECT_THAT(
        [&] { solver.advance_to(6, [&](Step step, const Diagnostics*) { reported = step; }); },
        ThrowsMessage<RunError>(AllOf(HasSubstr("field.external"), HasSubstr("x = 10.0793"))));
    EXPECT_EQ(solver.step(), 3);
    EXPECT_EQ(reported, ranks.is_root() ? 2 : -1);
  });
}

TEST_P(Failure, OfASourceOrASinkEndsEveryRankAndNamesItsKey) {
  for (const auto& [key, formula, cause] : std::vector<std::array<std::string, 3>>{
           {"source", "sqrt(x < 10 ? 1 : 0.3-t) * exp(-v^2)", "not a number at x = 10.0793"},
           {"source", "exp(-v^2) * sqrt(x < 10 + v/100 ? 1 : 0.3-t)", "not a number"},
           {"sink_rate", "x < 10 ? 1 : 0.3-t", "may not be negative"}}) {
    const auto message =
        AllOf(HasSubstr("species.electrons." + key), HasSubstr(cause), HasSubstr("t = 0.35"));
    under_every_variant({std::string("species.electrons.").append(key).append("=").append(formula)},
                        [&](TiledSolver& solver, const auto&) {
                          EXPECT_THAT(
                              [&] { solver.advance_to(6, [](Step, const Diagnostics*) {}); },
                              ThrowsMessage<RunError>(message));
                        });
  }
}

TEST_P(Failure, OfBoltzmannElectronsToBalanceTheChargeEndsEveryRank) {
  const Overrides losing_ions{"species.electrons.charge=1", "boltzmann.temperature=1",
                              "field.background=-0.7", "species.electrons.sink_rate=1"};
  under_every_variant(losing_ions, [](TiledSolver& solver, const auto&) {
    EXPECT_THAT([&] { solver.advance_to(6, [](Step, const Diagnostics*) {}); },
                ThrowsMessage<RunError>(AllOf(HasSubstr("at step 4"), HasSubstr("not positive"))));
  });
}

TEST(FailureAtAWall, OfItsPotentialOrInflowEndsEveryRankAndNamesItsKey) {
  const Communicator ranks = Communicator::world();
  for (const std::string key : {"wall.right.potential", "species.electrons.right.inflow"}) {
    const Overrides failing{"wall.left.potential=0", "wall.right.potential=0",
                            "field.background=1",    "parallel.tile=[8,40]",
                            "time.steps=100",        key + "=0.01*sqrt(5 - t)"};
    TiledSolver solver = make_solver(small_case(failing), ranks, 2);
    EXPECT_THAT([&] { solver.advance_to(100, [](Step, const Diagnostics*) {}); },
                ThrowsMessage<RunError>(AllOf(HasSubstr(key), HasSubstr("not a number"))));
  }
}

TEST_P(Failure, OfAKickThatIsTooLongComesAfterItsStepIsReported) {
  const Overrides sudden_drive{"field.external=t > 0.25 && x > 12 ? 1e15 : 0"};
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
