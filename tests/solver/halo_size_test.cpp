// The halo and the ghost copies follow the field, and no bit follows them.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "tests/solver/trial.hpp"

namespace vlasotile::trial {
namespace {

struct Moved {
  std::int64_t bytes_sent_at_end;
  int window_rows_at_end;
  double share_copied;
};

Moved run_with_serial_bits(const Overrides& physics, const Overrides& way, int threads = 2) {
  SCOPED_TRACE(joined(physics + way));
  const Communicator ranks = Communicator::world();
  const Case setup = small_case(physics + way);
  TiledSolver solver = make_solver(setup, ranks, threads);
  const Result result = run_to_end(solver, setup, ranks);
  // Ghosts that are read in place cannot lack a row.
  expect_serial_bits(result, physics + Overrides{"parallel.ghosts=alias"}, ranks);
  Advector& advector = solver.advector();
  const double copied = ranks.sum(static_cast<double>(advector.copied_values()));
  return {advector.traffic().bytes, advector.fit_halo().plans().largest_window.rows,
          copied / grid_points(setup) / static_cast<double>(setup.time.steps)};
}

TEST(HaloSize, IsAsWithoutAPulseFiftyStepsAfterIt) {
  const Overrides pulse{"field.external=600*(t - 0.3)*exp(-((t - 0.3)/0.1)^2)"};
  const std::vector<Variant> all = runnable_variants();
  // Hundreds of stages are slow where several ranks' threads share a few cores.
  const int threads = Communicator::world().size() == 1 ? 3 : 1;
  std::size_t turn = 6 * Communicator::world().size();
  for (const std::string method : {"strang", "unsplit", "order4"}) {
    for (const std::string solver : spellings(FieldSolver{})) {
      const Overrides calm{"constants.alpha=0.01", "scheme.method=" + method,
                           "field.solver=" + solver, "species.electrons.v_boundary=periodic"};
      const Overrides way{"parallel.variant=" + std::string(all[turn++ % all.size()].name)};
      const Overrides long_after{"time.steps=56"};
      const Moved without = run_with_serial_bits(calm, way);
      const Moved soon_after = run_with_serial_bits(calm + pulse, way);
      const Moved at_end = run_with_serial_bits(calm + pulse + long_after, way, threads);
      EXPECT_EQ(at_end.window_rows_at_end, without.window_rows_at_end);
      EXPECT_EQ(at_end.bytes_sent_at_end, without.bytes_sent_at_end);
      // A rank may have no tile.
      EXPECT_GT(
          Communicator::world().max(soon_after.window_rows_at_end - without.window_rows_at_end), 0);
    }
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

TEST(HaloSize, GhostCopiesForetellASteadyTrendAndAreToppedUpAfterAJump) {
  constexpr int rows = 20;
  std::vector<double> source(rows);
  std::iota(source.begin(), source.end(), 1);
  std::vector<double> ghost(rows);
  const GhostCopies::Copy piece{{{{0, 1}, {0, rows}}, source.data(), 1}, {0, rows}, ghost.data()};
  GhostCopies copies({&piece, 1}, true);
  // Returns the values copied beforehand, and those topped up.
  const auto stage = [&](int rows_read) {
    std::ranges::fill(ghost, 0);
    const std::int64_t copied = copies.copy();
    const std::int64_t topped_up =
        copies.complete([&](Interval) { return Interval{-9, rows_read}; });
    EXPECT_TRUE(std::equal(source.begin(), source.begin() + rows_read, ghost.begin()));
    return std::pair<int, int>(copied, topped_up);
  };
  EXPECT_EQ(stage(3), std::pair(rows, 0));
  EXPECT_EQ(stage(6), std::pair(4, 2));
  EXPECT_EQ(stage(9), std::pair(10, 0));
  EXPECT_EQ(stage(18), std::pair(13, 5));
}

TEST(HaloSize, GhostCopiesKeepTheBitsUnderAFieldThatJumps) {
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
