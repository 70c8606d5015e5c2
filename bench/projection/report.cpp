#include "bench/projection/report.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <string>
#include <vector>

#include "bench/projection/simulation.hpp"
#include "bench/projection/workload.hpp"

namespace vlasotile::projection {
namespace {

// Published figures are from Richard, Latu and Bigot, "Using OpenMP tasks for a 2D Vlasov-Poisson
// Application" (2018), for runs of this many steps.
constexpr int paper_steps = 1000;
constexpr int calibration_nodes = 16;
constexpr double calibration_seconds = 10.73;
constexpr int most_paper_nodes = 128;

using Overrides = std::vector<std::string>;

Case case_of(const std::string& variant, Overrides overrides = {}) {
  overrides.push_back("parallel.variant=" + variant);
  return paper_case(overrides);
}

Machine with_nodes(Machine machine, int nodes) {
  machine.nodes = nodes;
  return machine;
}

void print_row(const std::string& cells) {
  fmt::print("| {} |\n", cells);
  std::fflush(stdout);
}

void print_head(const std::string& title, const std::string& cells) {
  fmt::print("\n{}\n\n", title);
  print_row(cells);
  for (const char letter : cells) {
    if (letter == '|') fmt::print("|---");
  }
  fmt::print("|---|\n");
}

void print_step_head(const Machine& machine, const std::string& what, const std::string& first) {
  print_head(fmt::format("Simulated ms a step: {}, {:.0f} µs a tile.", what,
                         machine.tile_seconds / microsecond),
             first + " | step | tiles and halo | reduction | field");
}

void print_step(const std::string& first, const StepTime& time) {
  print_row(fmt::format("{} | {:.2f} | {:.2f} | {:.2f} | {:.2f}", first, 1e3 * time.total(),
                        1e3 * time.tiles, 1e3 * time.reduction, 1e3 * time.field));
}

void compare(const char* figure, int nodes, double published, double simulated) {
  print_row(fmt::format("{} | {} | {:.2f} | {:.2f} | {:+.0f}%", figure, nodes, published, simulated,
                        100 * (simulated / published - 1)));
}

}  // namespace

double paper_tile_seconds(Machine machine) {
  return calibrate(case_of("forloop-last"), with_nodes(machine, calibration_nodes),
                   calibration_seconds / paper_steps);
}

void print_one(const Case& setup, const Machine& machine, int steps) {
  const StepTime time = simulate(setup, machine, steps);
  print_step_head(machine, setup.parallel.variant, "nodes");
  print_step(std::to_string(machine.nodes), time);
}

void print_published(const Machine& machine, int steps) {
  const auto run = [&](int nodes, const std::string& variant, const Overrides& overrides = {}) {
    return simulate(case_of(variant, overrides), with_nodes(machine, nodes), steps);
  };
  print_head(fmt::format("Simulated at {:.0f} µs a tile. In rows marked * forloop-last stands in "
                         "for a task variant.",
                         machine.tile_seconds / microsecond),
             "figure | nodes | published | simulated | miss");
  compare("forloop-last, s (the calibration)", calibration_nodes, calibration_seconds,
          paper_steps * run(calibration_nodes, "forloop-last").total());
  compare("forloop-init, s", 16, 20.21, paper_steps * run(16, "forloop-init").total());

  const double on_32 = run(32, "forloop-last").total();
  compare("forloop-last, s", 32, 6.37, paper_steps * on_32);
  compare("task-last, s *", 32, 6.03, paper_steps * on_32);
  compare("time with merged allreduces / separate *", 32, 1,
          run(32, "forloop-last", {"parallel.reduction=merged"}).total() / on_32);

  const StepTime overlapped = run(most_paper_nodes, "forloop-last");
  const double blocking = run(most_paper_nodes, "blocking-forloop").total();
  // Section 6.2: task-last is 67% faster than the first, and 18% faster than the second.
  compare("time of blocking-forloop / forloop-last", most_paper_nodes, 1.67 / 1.18,
          blocking / overlapped.total());
  compare("share of the reduction in a step *", most_paper_nodes, 0.47,
          overlapped.reduction / overlapped.total());
}

void print_options(const Machine& machine, int steps) {
  const auto row = [&](const std::string& name, const Case& setup) {
    print_step(name, simulate(setup, with_nodes(machine, most_paper_nodes), steps));
  };
  print_step_head(machine, fmt::format("{} nodes", most_paper_nodes), "variant");
  row("forloop-last", case_of("forloop-last"));
  Overrides options;
  for (const std::string option :
       {"messages=per-rank", "ghosts=alias", "reduction=merged", "reduction=columns"}) {
    options.push_back("parallel." + option);
    row("and " + option, case_of("forloop-last", options));
  }
  row("persistent, which has these options", case_of("persistent"));
}

void print_scaling(const Machine& machine, int steps) {
  print_step_head(machine, "persistent with columns", "nodes | speed-up from doubling");
  double before = 0;
  for (int nodes = 8; nodes <= 4 * most_paper_nodes; nodes *= 2) {
    const StepTime time = simulate(case_of("persistent"), with_nodes(machine, nodes), steps);
    const std::string gain = before > 0 ? fmt::format("{:.2f}", before / time.total()) : "";
    print_step(fmt::format("{} | {}", nodes, gain), time);
    before = time.total();
  }
}

}  // namespace vlasotile::projection
