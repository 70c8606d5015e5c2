#include "bench/projection/simulation.hpp"

#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

#include "bench/projection/workload.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile::projection {
namespace {

constexpr int side = 512;
constexpr int tiles = 64;
constexpr double tile = 100 * microsecond;
/// A few ticks of SimGrid's clock, for each of some dozens of events.
constexpr double tolerance = 0.1 * microsecond;
constexpr std::array variants{"blocking-forloop", "forloop-init", "forloop-last", "persistent"};

/// All particles move the same way, so that every tile has the same window and interior.
Case small_case(const std::string& variant, std::vector<std::string> overrides = {}) {
  overrides.insert(overrides.end(), {"space.points=512", "species.electrons.v_points=512",
                                     "species.electrons.v_range=[1,6]",
                                     "output.diagnostics_every=0", "parallel.variant=" + variant});
  return paper_case(overrides);
}

/// One rank a node, on which only tiles take time.
Machine ideal(int nodes, int threads) {
  return {.nodes = nodes,
          .ranks_per_node = 1,
          .threads = threads,
          .tile_seconds = tile,
          .barrier_seconds = 0,
          .core_slowdown = 1e-9,
          .link_bytes_per_second = 1e18,
          .link_seconds = 0,
          .message_seconds = 0};
}

/// One stop flag, and three votes on the scales of the exact sums.
constexpr int votes = 4;

/// Density and current in two parts each, and the votes.
constexpr double packet_bytes(int columns) { return 8.0 * (votes + 4 * columns); }

TEST(Projection, OneRankTakesWholeRoundsOfTilesAndItsSerialWork) {
  Machine machine = ideal(1, 5);
  machine.core_slowdown = 2;
  for (const char* variant : variants) {
    const StepTime time = simulate(small_case(variant, {"parallel.ghosts=alias"}), machine);
    EXPECT_NEAR(time.tiles, 13 * tile, tolerance) << variant;
    // The merge, which `persistent` shares, finds the charge too.
    const int parts = std::string(variant) == "persistent" ? 4 : 1;
    const double field = machine.seconds_of(spectral_costs.find_charge, 1.0 * side / parts) +
                         machine.seconds_of(spectral_costs.solve_field, side) +
                         machine.seconds_of(spectral_costs.prepare_advection, side);
    EXPECT_NEAR(time.field, field, tolerance) << variant;
  }
}

TEST(Projection, TheLocalSolverTakesARoundForEachDoublingOfTheGroups) {
  Machine machine = ideal(16, 4);
  machine.link_seconds = 3 * microsecond;
  // The ranks are 8 along x by 2, so the allreduce takes two rounds, and a message crosses two
  // links.
  const Case setup =
      small_case("blocking-forloop", {"field.solver=local", "parallel.reduction=columns"});
  EXPECT_NEAR(simulate(setup, machine).reduction, (2 + 3) * 2 * machine.link_seconds, tolerance);
}

TEST(Projection, AFreeNetworkScalesPerfectly) {
  for (const char* variant : variants) {
    for (const int nodes : {2, 16}) {
      EXPECT_NEAR(simulate(small_case(variant), ideal(nodes, 2)).total(),
                  tiles * tile / (2 * nodes), tolerance)
          << variant << " on " << nodes;
    }
  }
}

TEST(Projection, TheAllreduceTakesRabenseifnersTime) {
  Machine machine = ideal(8, 9);
  machine.link_bytes_per_second = 1e9;
  machine.link_seconds = 3 * microsecond;
  machine.message_seconds = 1 * microsecond;
  // 2 log2(p) rounds, each of two calls and two links, move 2 (p - 1) / p of the packet.
  const double latency = 2 * 3 * (2 * machine.message_seconds + 2 * machine.link_seconds);
  const double transfer = 2 * 7.0 / 8 * packet_bytes(side) / machine.link_bytes_per_second;
  const auto seconds = [&](const std::string& mode) {
    // A spare thread hides the halo, so that all ranks enter the reduction together.
    const Case setup =
        small_case("forloop-last", {"parallel.messages=per-rank", "parallel.reduction=" + mode});
    return simulate(setup, machine).reduction;
  };
  EXPECT_NEAR(seconds("merged"), latency + transfer, tolerance);
  EXPECT_NEAR(seconds("separate"), 2 * latency + transfer, tolerance);
}

TEST(Projection, ColumnsSumAPartOfThePacketAndGatherTheRest) {
  Machine machine = ideal(16, 4);
  machine.link_bytes_per_second = 1e9;
  // The ranks are 4 by 4.
  const double bytes = 2 * 3.0 / 4 * packet_bytes(side / 4) + 3 * 8.0 * (votes + 2 * side / 4.0);
  const Case setup = small_case("blocking-forloop", {"parallel.reduction=columns"});
  EXPECT_NEAR(simulate(setup, machine).reduction, bytes / machine.link_bytes_per_second, tolerance);
}

TEST(Projection, OnlyBlockingPaysForAHaloThatTilesCouldHide) {
  Machine machine = ideal(2, 5);
  machine.link_bytes_per_second = 1e9;
  const auto seconds = [&](const std::string& variant) {
    const Case setup =
        small_case(variant, {"parallel.decomposition=strips", "parallel.messages=per-rank"});
    return simulate(setup, machine).tiles;
  };
  // Three rows at each edge of a strip; 32 tiles on 5 threads make 7 rounds, and leave slack.
  const double halo = 2 * 3 * side * 8.0 / machine.link_bytes_per_second;
  EXPECT_NEAR(seconds("blocking-forloop"), 7 * tile + halo, tolerance);
  EXPECT_NEAR(seconds("forloop-last"), 7 * tile, tolerance);
  EXPECT_NEAR(seconds("persistent"), 7 * tile, tolerance);
}

TEST(Projection, OverlapIsNeverSlowerThanBlocking) {
  for (const int nodes : {1, 4}) {
    for (const double bandwidth : {1e7, 1e10}) {
      for (const double cost : {1 * microsecond, 700 * microsecond}) {
        const Machine machine{
            .nodes = nodes, .threads = 3, .tile_seconds = cost, .link_bytes_per_second = bandwidth};
        SCOPED_TRACE(testing::Message() << nodes << " nodes, " << bandwidth << " B/s, " << cost);
        const double blocking = simulate(small_case("blocking-forloop"), machine).total();
        EXPECT_LE(simulate(small_case("forloop-last"), machine).total(), blocking);
        EXPECT_LE(simulate(small_case("persistent"), machine).total(), blocking);
      }
    }
  }
}

TEST(Projection, NoScheduleOutrunsTheLinks) {
  Machine machine = ideal(2, 4);
  machine.link_bytes_per_second = 1e6;
  const double bytes = 2 * 3 * side * 8.0 + packet_bytes(side);
  for (const char* variant : variants) {
    const Case setup = small_case(variant, {"parallel.decomposition=strips"});
    EXPECT_GE(simulate(setup, machine, 8).total() + tolerance,
              bytes / machine.link_bytes_per_second)
        << variant;
  }
}

TEST(Projection, OneStepStandsForMany) {
  const Machine machine{.nodes = 4, .threads = 3, .tile_seconds = tile};
  for (const char* variant : variants) {
    const double many = simulate(small_case(variant), machine, 10).total();
    EXPECT_NEAR(simulate(small_case(variant), machine).total(), many, 0.01 * many) << variant;
  }
}

TEST(Projection, RanksWithoutTilesStillReduce) {
  const Case setup = small_case("persistent", {"parallel.tile=[256,256]"});
  EXPECT_NEAR(simulate(setup, ideal(8, 2)).total(), 16 * tile, tolerance);
}

TEST(Projection, CalibrationRecoversTheCostOfATile) {
  const Case setup = small_case("forloop-last");
  const Machine machine{.nodes = 2, .threads = 3, .tile_seconds = tile};
  EXPECT_NEAR(calibrate(setup, machine, simulate(setup, machine).total()), tile, 1e-3 * tile);
  EXPECT_THROW((void)calibrate(setup, machine, microsecond), InputError);
}

TEST(Projection, RefusesWhatItDoesNotModel) {
  EXPECT_THROW((void)simulate(small_case("persistent"), ideal(3, 1)), InputError);
  EXPECT_THROW((void)small_case("task-last"), InputError);
}

}  // namespace
}  // namespace vlasotile::projection
