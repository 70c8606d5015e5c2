#include <gtest/gtest.h>

#include <algorithm>

#include "base/choices.hpp"
#include "tests/solver/trial.hpp"
#include "variants/table.hpp"

namespace vlasotile::trial {
namespace {

/// Each of `choices` with each spelling of one more key.
template <typename Enum>
std::vector<Overrides> crossed(const std::vector<Overrides>& choices, const std::string& key) {
  std::vector<Overrides> result;
  for (const Overrides& choice : choices) {
    for (const char* name : spellings(Enum{})) result.push_back(choice + Overrides{key + name});
  }
  return result;
}

std::vector<Overrides> every_mode() {
  auto modes = crossed<Decomposition>({Overrides{}}, "parallel.decomposition=");
  modes = crossed<Ghosts>(modes, "parallel.ghosts=");
  modes = crossed<Messages>(modes, "parallel.messages=");
  return crossed<Reduction>(modes, "parallel.reduction=");
}

class SameBits : public testing::Test {
 protected:
  void check(const Scenario& scenario, const Overrides& way, int threads) const {
    SCOPED_TRACE(scenario.name + ", " + joined(way) + "on threads: " + std::to_string(threads));
    const Result result = run_tiled(small_case(scenario.overrides + way), ranks, threads);
    expect_serial_bits(result, scenario.overrides, ranks);
    if (scenario.outgrows_bound) {
      EXPECT_GT(result.rebuilds, 1);
    }
  }

  const Communicator ranks = Communicator::world();
};

// The thread count turns with the scenario and the rank count, so that each variant meets every
// count here, and each scenario meets every count over the runs of this test. The field solver
// turns with the variant too.
TEST_F(SameBits, UnderEveryVariant) {
  const std::size_t half = scenarios().size() / 2;
  std::size_t solver_turn = ranks.size();
  for (const Variant& variant : runnable_variants()) {
    ++solver_turn;
    for (std::size_t index = 0; index < half; ++index) {
      const Scenario& scenario = scenarios()[index + (solver_turn + index / 2) % 2 * half];
      check(scenario, {"parallel.variant=" + std::string(variant.name)},
            1 + static_cast<int>(ranks.size() + index) % 4);
    }
  }
}

// The drive carries the ions out of the grid, so the sums change their scale in the midst of a
// span.
TEST_F(SameBits, WhileTheSumsFollowAnFThatDrainsAway) {
  int turn = ranks.size();
  for (const Variant& variant : runnable_variants()) {
    const std::string method = turn % 2 == 0 ? "order4" : "unsplit";
    const Overrides draining{"field.external=40",
                             "field.coupling=0",
                             "time.dt=0.1",
                             "species.electrons.v_boundary=periodic",
                             "species.ions.charge=1",
                             "species.ions.v_range=[-24,24]",
                             "species.ions.v_points=48",
                             "species.ions.initial=(2 + cos(k*x)) * maxwellian(v, 0, 1)",
                             "time.steps=9",
                             "output.diagnostics_every=2",
                             "scheme.method=" + method,
                             turn / 2 % 2 == 0 ? "field.solver=local" : "field.solver=spectral"};
    check({"draining", draining}, {"parallel.variant=" + std::string(variant.name)},
          1 + turn++ % 3);
  }
}

TEST_F(SameBits, InEveryDecompositionGhostMessageAndReductionMode) {
  const std::vector<Variant> all = runnable_variants();
  std::size_t turn = ranks.size();
  for (const Overrides& modes : every_mode()) {
    for (int threads = 1; threads <= 3; ++threads, ++turn) {
      const Variant& variant = all[turn / 2 % all.size()];
      check(scenarios()[turn % scenarios().size()],
            modes + Overrides{"parallel.variant=" + std::string(variant.name)}, threads);
    }
  }
}

TEST_F(SameBits, WhereTheThreadsShareTheWorkBetweenStages) {
  for (const Scenario& scenario : scenarios()) {
    if (!scenario.name.starts_with("wide")) continue;
    for (const std::string decomposition : spellings(Decomposition{})) {
      check(scenario, {"parallel.decomposition=" + decomposition}, 4);
    }
    const Overrides wider{"space.points=9000", "time.dt=0.005", "time.steps=2"};
    check({scenario.name, scenario.overrides + wider}, {}, 2);
  }
}

// The OpenMP runtime, and a race detector that watches it, keep state from one team to the next.
TEST_F(SameBits, WithDetachedTasksOnOneThreadAndThenOnTwo) {
  const std::vector<Variant> all = runnable_variants();
  const auto variant = std::ranges::find_if(all, &Variant::detaches_tasks);
  if (variant == all.end()) GTEST_SKIP() << "this runtime cannot detach tasks in every team";
  const Overrides way{"parallel.variant=" + std::string(variant->name)};
  for (int round = 0; round < 12; ++round) {
    check({"many messages", {}},
          way + Overrides{"parallel.tile=[2,8]", "parallel.messages=per-piece"}, 1);
    check({"few messages", {}}, way + Overrides{"parallel.tile=[4,8]"}, 2);
  }
}

TEST_F(SameBits, AtEveryTileWidth) {
  for (const std::string method : {"strang", "unsplit"}) {
    for (const std::string width : {"1", "7", "17", "48", "1000"}) {
      for (const std::string solver : spellings(FieldSolver{})) {
        check({method, {"scheme.method=" + method, "field.solver=" + solver, "time.steps=3"}},
              {"parallel.tile=[" + width + ",8]"}, 2);
      }
    }
  }
}

// On the default tile of a large grid, the rows that the kernel takes at a time depend on the
// memory access and on the sums. The first nine stages try each access.
TEST_F(SameBits, OnWideTilesUnderEveryMemoryAccess) {
  const Overrides wide{"space.points=1100", "species.electrons.v_points=31", "time.steps=9",
                       "parallel.tile=[90,31]", "output.diagnostics_every=2"};
  const Overrides drive{"field.external=0.2*sin(k*x - t)"};
  for (const Overrides& physics : {wide, wide + drive}) {
    check({"wide tiles", physics}, {"parallel.tile=[1024,31]"}, 1);
  }
}

// One row of tiles puts all ranks side by side, and may leave some without a column. Their windows
// then reach over several neighbours, and around the axis.
TEST_F(SameBits, WithTheLocalSolverOnRanksOfAFewColumns) {
  for (const Scenario& scenario : scenarios()) {
    if (scenario.overrides.back() != "field.solver=local") continue;
    for (const std::string points : {"5", "61"}) {
      const Scenario flat{scenario.name, scenario.overrides + Overrides{"parallel.tile=[2,200]",
                                                                        "space.points=" + points}};
      check(flat, {"parallel.decomposition=strips"}, 2);
    }
  }
}

// Each variant meets a third of the scenarios, and another third on another number of ranks.
TEST_F(SameBits, WithWallsSourcesAndBoltzmannElectronsUnderEveryVariantAndMode) {
  const std::vector<Overrides> modes = every_mode();
  std::size_t turn = ranks.size();
  for (const Variant& variant : runnable_variants()) {
    for (std::size_t index = ++turn % 3; index < bounded_scenarios().size(); index += 3) {
      const std::size_t choice = 7 * turn + index;
      check(bounded_scenarios()[index],
            (choice % 2 == 0 ? modes[choice / 2 % modes.size()] : Overrides{}) +
                Overrides{"parallel.variant=" + std::string(variant.name),
                          "output.snapshot_every=" + std::to_string(choice % 5)},
            1 + static_cast<int>(choice / 3 % 4));
    }
  }
}

// The cells that a wall reads then lie in several tiles, on several ranks.
TEST_F(SameBits, BetweenWallsOnRanksOfAFewColumns) {
  int turn = ranks.size();
  for (const Scenario& scenario : bounded_scenarios()) {
    for (const std::string points : {"10", "37"}) {
      const Scenario flat{scenario.name, scenario.overrides + Overrides{"parallel.tile=[48,200]",
                                                                        "space.points=" + points}};
      check(flat,
            {"parallel.tile=[" + std::to_string(1 + ++turn % 3) + ",200]",
             "parallel.decomposition=strips"},
            2);
    }
  }
}

TEST_F(SameBits, BetweenWallsOnWideTilesUnderEveryMemoryAccess) {
  for (const std::size_t index : {0, 5, 9}) {
    const Overrides wide{"space.points=1100", "species.electrons.v_points=31", "time.steps=9",
                         "parallel.tile=[90,31]", "output.diagnostics_every=2"};
    check({"wide tiles", bounded_scenarios()[index].overrides + wide}, {"parallel.tile=[1024,31]"},
          1);
  }
}

TEST_F(SameBits, WithCollisionsAndLimitersUnderEveryVariantAndMode) {
  const std::vector<Overrides> modes = every_mode();
  std::size_t turn = ranks.size();
  for (const Variant& variant : runnable_variants()) {
    for (std::size_t index = ++turn % 5; index < collisional_scenarios().size(); index += 5) {
      const std::size_t choice = 7 * turn + index;
      check(collisional_scenarios()[index],
            (choice % 2 == 0 ? modes[choice / 2 % modes.size()] : Overrides{}) +
                Overrides{"parallel.variant=" + std::string(variant.name),
                          "output.snapshot_every=" + std::to_string(choice % 5)},
            1 + static_cast<int>(choice / 3 % 4));
    }
  }
}

// The columns then share their vectors with other neighbours, whose ladders differ, and their
// collisions come from other ranks.
TEST_F(SameBits, WithCollisionsOnRanksOfAFewColumns) {
  int turn = ranks.size();
  for (const Scenario& scenario : collisional_scenarios()) {
    const Overrides flat{"parallel.tile=[48,300]", "space.points=23", "time.steps=3"};
    check({scenario.name, scenario.overrides + flat},
          {"parallel.tile=[" + std::to_string(1 + ++turn % 3) + ",300]",
           "parallel.decomposition=strips"},
          2);
  }
}

TEST_F(SameBits, HoweverOftenSnapshotsAreTaken) {
  for (const Scenario& scenario : scenarios()) check(scenario, {"output.snapshot_every=2"}, 2);
}

TEST_F(SameBits, InEachRowHoweverOftenDiagnosticsAreTaken) {
  const Result all = run_tiled(small_case({}), ranks, 2);
  const Result some = run_tiled(small_case({"output.diagnostics_every=4"}), ranks, 2);
  EXPECT_EQ(some.checksum, all.checksum);
  if (!ranks.is_root()) return;
  ASSERT_EQ(some.rows.size(), 3);
  for (std::size_t row = 0; row < 3; ++row)
    EXPECT_EQ(some.values[row], all.values[some.rows[row].step]);
}

}  // namespace
}  // namespace vlasotile::trial
