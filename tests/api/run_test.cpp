#include <gmock/gmock.h>
#include <omp.h>

#include <cfenv>
#include <limits>
#include <numbers>

#include "tests/io/scratch.hpp"
#include "vlasotile/vlasotile.hpp"

namespace vlasotile {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

CaseFile small_case(const std::string& change = "time.steps=20") {
  return CaseFile(VLASOTILE_SOURCE_DIR "/configs/landau.toml",
                  {"space.points=16", "species.electrons.v_points=64", "time.steps=20", change});
}

int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int last_rank() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size - 1;
}

std::vector<std::vector<double>> numbers_in(const fs::path& csv) {
  std::vector<std::vector<double>> rows;
  const std::vector<std::string> lines = split_at(contents_of(csv), '\n');
  for (std::size_t line = 1; line < lines.size(); ++line) {
    rows.emplace_back();
    for (const std::string& cell : split_at(lines[line], ','))
      rows.back().push_back(std::stod(cell));
  }
  return rows;
}

class Api : public testing::Test {
 protected:
  Api() {
    std::string name = world_rank() == 0 ? make_scratch_folder().string() : "";
    name.resize(4096);
    MPI_Bcast(name.data(), static_cast<int>(name.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
    scratch = name.substr(0, name.find('\0'));
    folder = scratch / "run";
  }

  ~Api() override {
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == 0) fs::remove_all(scratch);
  }

  RunResult run_on_all(const RunOptions& options = {}) {
    return run(small_case(), MPI_COMM_WORLD, folder, options);
  }

  void expect_rows_of_a_plain_run() {
    run(small_case(), MPI_COMM_WORLD, scratch / "plain");
    EXPECT_EQ(contents_of(folder / "diagnostics.csv"),
              contents_of(scratch / "plain/diagnostics.csv"));
  }

  fs::path scratch;
  fs::path folder;
};

/// Compared before and after a run, since MPICH installs its own handler for SIGUSR1.
std::vector<void (*)(int)> signal_handlers() {
  std::vector<void (*)(int)> handlers;
  for (const int number : {SIGUSR1, SIGTERM, SIGINT, SIGXFSZ}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    handlers.push_back(action.sa_handler);
  }
  return handlers;
}

// First, so that the run is what creates OpenMP's threads.
TEST_F(Api, CallersStateIsKeptAndChangesNoBit) {
  const int threads = omp_get_max_threads();
  const auto handlers = signal_handlers();
  std::fesetround(FE_UPWARD);
  std::feclearexcept(FE_ALL_EXCEPT);
  run_on_all();
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(omp_get_max_threads(), threads);
  EXPECT_TRUE(signal_handlers() == handlers);
  int flushing_threads = 0;
#pragma omp parallel reduction(+ : flushing_threads)
  {
    const volatile double smallest = std::numeric_limits<double>::min();
    if (smallest / 2 == 0) ++flushing_threads;
  }
  EXPECT_EQ(flushing_threads, 0);
  expect_rows_of_a_plain_run();
}

TEST_F(Api, AutomaticThreadCountDoesNotOutliveTheRun) {
  const int threads = omp_get_max_threads();
  unsetenv("OMP_NUM_THREADS");
  omp_set_num_threads(3);
  run_on_all();
  EXPECT_THAT(contents_of(folder / "summary.json"), HasSubstr("\"threads\": 1,"));
  EXPECT_EQ(omp_get_max_threads(), 3);
  setenv("OMP_NUM_THREADS", std::to_string(threads).c_str(), 1);
  omp_set_num_threads(threads);
}

TEST_F(Api, RankZeroObservesTheRowsOfTheFile) {
  std::vector<DiagnosticsRow> rows;
  const RunResult result =
      run_on_all({.observer = [&](const DiagnosticsRow& row) { rows.push_back(row); }});
  EXPECT_TRUE(result.finished);
  EXPECT_EQ(result.step, 20);
  EXPECT_DOUBLE_EQ(result.time, 2);
  ASSERT_EQ(rows.size(), world_rank() == 0 ? 21 : 0);
  const auto written = numbers_in(folder / "diagnostics.csv");
  for (std::size_t step = 0; step < rows.size(); ++step) {
    EXPECT_EQ(rows[step].values(), written.at(step));
    EXPECT_EQ(rows[step].at("step"), step);
  }
}

TEST_F(Api, HalvesOfTheWorldRunDifferentCases) {
  const int half = world_rank() % 2;
  MPI_Comm ranks = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, half, world_rank(), &ranks);
  const double k = half == 0 ? 0.5 : 0.25;
  double number = 0;
  run(small_case("constants.k=" + std::to_string(k)), ranks, scratch / std::to_string(half),
      {.observer = [&](const DiagnosticsRow& row) { number = row.at("electrons_number"); }});
  MPI_Bcast(&number, 1, MPI_DOUBLE, 0, ranks);
  EXPECT_NEAR(number, 2 * std::numbers::pi / k, 1e-6);
  MPI_Comm_free(&ranks);
}

TEST_F(Api, AStopRequestOnOneRankStopsTheRunAndARestartEndsIt) {
  int asked = 0;
  const bool is_last = world_rank() == last_rank();
  const RunResult stopped = run_on_all({.wants_stop = [&] { return is_last && ++asked == 5; }});
  EXPECT_FALSE(stopped.finished);
  EXPECT_THAT(stopped.step, testing::AllOf(testing::Gt(0), testing::Lt(10)));
  EXPECT_TRUE(run_on_all({.if_results_exist = IfResultsExist::restart}).finished);
  expect_rows_of_a_plain_run();
}

TEST_F(Api, ResultsAreReplacedOnlyOnRequest) {
  run_on_all();
  EXPECT_THROW(run_on_all(), InputError);
  run(small_case("time.steps=3"), MPI_COMM_WORLD, folder,
      {.if_results_exist = IfResultsExist::overwrite});
  EXPECT_EQ(numbers_in(folder / "diagnostics.csv").size(), 4);
}

TEST_F(Api, WhatACallbackThrowsReachesEveryRank) {
  const auto failure = [&](RunOptions options) {
    options.if_results_exist = IfResultsExist::overwrite;
    return message_of<RunError>([&] { run_on_all(options); });
  };
  EXPECT_THAT(failure({.observer = [](const DiagnosticsRow& row) { (void)row.at("energy"); }}),
              HasSubstr("no column is named \"energy\"; there are step, time"));
  const auto throws_late = [](const DiagnosticsRow& row) {
    if (row.at("step") == 7) throw 7;
  };
  EXPECT_THAT(failure({.observer = throws_late}), HasSubstr("the observer threw"));
  const bool is_last = world_rank() == last_rank();
  EXPECT_EQ(failure({.wants_stop = [&] { return is_last ? throw InputError("lost") : false; }}),
            "wants_stop failed: lost");
}

TEST_F(Api, InvalidCallsAreRefused) {
  const auto refusal = [](const CaseFile& case_file, MPI_Comm ranks, const fs::path& place) {
    return message_of<InputError>([&] { run(case_file, ranks, place); });
  };
  EXPECT_THAT(refusal(small_case(), MPI_COMM_NULL, folder), HasSubstr("MPI_COMM_NULL"));
  EXPECT_THAT(refusal(small_case(), MPI_COMM_WORLD, ""), HasSubstr("empty"));
#pragma omp parallel num_threads(1)
  EXPECT_THAT(refusal(small_case(), MPI_COMM_WORLD, folder), HasSubstr("parallel region"));
  if (last_rank() > 0) {
    const std::string own = std::to_string(world_rank());
    EXPECT_THAT(refusal(small_case("time.steps=1" + own), MPI_COMM_WORLD, folder),
                HasSubstr("ranks 0 and 1 differ"));
    EXPECT_THAT(refusal(small_case(), MPI_COMM_WORLD, folder / own), HasSubstr("differ"));
  }
  EXPECT_FALSE(fs::exists(folder));
}

}  // namespace
}  // namespace vlasotile
