// The halo and the ghost copies follow the field, and no bit follows them.
#include <gtest/gtest.h>

#include "tests/solver/trial.hpp"

namespace vlasotile::trial {
namespace {

struct Moved {
  std::int64_t bytes_sent_at_end;
  double share_copied;
  int rebuilds;
};

Moved run_with_serial_bits(const Overrides& physics, const Overrides& way, int threads = 2) {
  SCOPED_TRACE(joined(physics + way));
  const Communicator ranks = Communicator::world();
  const Case setup = small_case(physics + way);
  TiledSolver solver = make_solver(setup, ranks, threads);
  const Result result = run_to_end(solver, setup, ranks);
  // Ghosts that are read in place cannot lack a row.
  expect_serial_bits(result, physics + Overrides{"parallel.ghosts=alias"}, ranks);
  const Advector& advector = solver.advector();
  const double copied = ranks.sum(static_cast<double>(advector.copied_values()));
  return {advector.traffic().bytes,
          copied / grid_points(setup) / static_cast<double>(setup.time.steps), advector.rebuilds()};
}

TEST(HaloSize, IsAsWithoutAPulseFiftyStepsAfterIt) {
  for (const std::string solver : spellings(FieldSolver{})) {
    const Overrides calm{"constants.alpha=0.01", "time.steps=56", "field.solver=" + solver,
                         "species.electrons.v_boundary=periodic"};
    const Overrides pulse{"field.external=600*(t - 0.3)*exp(-((t - 0.3)/0.1)^2)"};
    const Moved pulsed = run_with_serial_bits(calm + pulse, {});
    EXPECT_GE(pulsed.rebuilds, 2);
    EXPECT_EQ(pulsed.bytes_sent_at_end, run_with_serial_bits(calm, {}).bytes_sent_at_end);
  }
}

const Overrides wide_kicks{"space.points=520", "species.electrons.v_points=96", "time.steps=12",
                           "parallel.tile=[300,32]", "species.electrons.v_boundary=periodic"};

TEST(HaloSize, GhostCopiesTakeTheRowsThatTheKicksReach) {
  // All columns are kicked 12 cells one way. The window has 15 rows and the stencil on each side.
  const Overrides steady{"field.external=20", "time.dt=0.1", "field.coupling=0",
                         "constants.k=0.05"};
  const Moved moved = run_with_serial_bits(wide_kicks + steady, {"parallel.ghosts=copy"});
  EXPECT_LT(moved.share_copied, 0.7);
  if (Communicator::world().size() == 1) {
    EXPECT_GT(moved.share_copied, 12.0 / 32);
  }
}

TEST(HaloSize, GhostCopiesAreToppedUpWhenTheFieldJumps) {
  int turn = Communicator::world().size();
  for (const std::string method : {"strang", "unsplit", "order4"}) {
    for (const std::string variant : {"forloop-last", "task-last", "persistent"}) {
      const Overrides jumping{"field.external=12*sin(k*x + 130*t*t) * cos(37*t)",
                              "time.steps=" + std::string(method == "order4" ? "4" : "9"),
                              "scheme.method=" + method,
                              ++turn % 2 == 0 ? "field.solver=local" : "field.solver=spectral"};
      run_with_serial_bits(wide_kicks + jumping,
                           {"parallel.variant=" + variant, "parallel.ghosts=copy"}, 1 + turn % 3);
    }
  }
}

}  // namespace
}  // namespace vlasotile::trial
