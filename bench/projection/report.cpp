#include "bench/projection/report.hpp"

#include <fmt/format.h>

#include <array>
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

std::string describe(const MachinePair& machines) {
  return fmt::format("{:.0f} µs a tile, and {:.0f} µs where a call takes {:g} µs",
                     machines.given.tile_seconds / microsecond,
                     machines.slow_calls.tile_seconds / microsecond,
                     machines.slow_calls.message_seconds / microsecond);
}

std::string slow_call_head(const MachinePair& machines) {
  return fmt::format("at {:g} µs a call", machines.slow_calls.message_seconds / microsecond);
}

constexpr const char* step_head = "step | tiles and halo | reduction | field";

std::string step_cells(const StepTime& time) {
  return fmt::format("{:.3f} | {:.3f} | {:.3f} | {:.3f}", 1e3 * time.total(), 1e3 * time.tiles,
                     1e3 * time.reduction, 1e3 * time.field);
}

/// The figures of the paper's table, in its order.
std::array<double, 7> published_figures(const Machine& machine, int steps) {
  const auto run = [&](int nodes, const std::string& variant, const Overrides& overrides = {}) {
    return simulate(case_of(variant, overrides), with_nodes(machine, nodes), steps);
  };
  const double on_32 = run(32, "forloop-last").total();
  const StepTime overlapped = run(most_paper_nodes, "forloop-last");
  return {paper_steps * run(calibration_nodes, "forloop-last").total(),
          paper_steps * run(16, "forloop-init").total(),
          paper_steps * on_32,
          paper_steps * on_32,
          run(32, "forloop-last", {"parallel.reduction=merged"}).total() / on_32,
          run(most_paper_nodes, "blocking-forloop").total() / overlapped.total(),
          overlapped.reduction / overlapped.total()};
}

}  // namespace

double paper_tile_seconds(Machine machine) {
  return calibrate(case_of("forloop-last"), with_nodes(machine, calibration_nodes),
                   calibration_seconds / paper_steps);
}

void print_one(const Case& setup, const Machine& machine, int steps) {
  const StepTime time = simulate(setup, machine, steps);
  print_head(fmt::format("Simulated ms a step: {}, {:.0f} µs a tile.", setup.parallel.variant,
                         machine.tile_seconds / microsecond),
             fmt::format("nodes | {}", step_head));
  print_row(fmt::format("{} | {}", machine.nodes, step_cells(time)));
}

void print_published(const MachinePair& machines, int steps) {
  struct Figure {
    const char* name;
    int nodes;
    double published;
  };
  // Section 6.2: task-last is 67% faster than blocking-forloop, and 18% faster than forloop-last.
  constexpr std::array<Figure, 7> figures{{
      {"forloop-last, s (the calibration)", calibration_nodes, calibration_seconds},
      {"forloop-init, s", 16, 20.21},
      {"forloop-last, s", 32, 6.37},
      {"task-last, s †", 32, 6.03},
      {"time with merged allreduces / separate †", 32, 1},
      {"time of blocking-forloop / forloop-last", most_paper_nodes, 1.67 / 1.18},
      {"share of the reduction in a step †", most_paper_nodes, 0.47},
  }};
  print_head(
      fmt::format("Simulated at {}. In rows marked † forloop-last stands in for a task variant.",
                  describe(machines)),
      fmt::format("figure | nodes | published | simulated | miss | {} | miss",
                  slow_call_head(machines)));
  const auto given = published_figures(machines.given, steps);
  const auto slow = published_figures(machines.slow_calls, steps);
  for (std::size_t row = 0; row < figures.size(); ++row) {
    const Figure& figure = figures[row];
    const auto cells = [&](double simulated) {
      return fmt::format("{:.2f} | {:+.0f}%", simulated, 100 * (simulated / figure.published - 1));
    };
    print_row(fmt::format("{} | {} | {:.2f} | {} | {}", figure.name, figure.nodes, figure.published,
                          cells(given[row]), cells(slow[row])));
  }
}

void print_options(const MachinePair& machines, int steps) {
  const auto row = [&](const std::string& name, const Case& setup) {
    const auto run = [&](const Machine& machine) {
      return simulate(setup, with_nodes(machine, most_paper_nodes), steps);
    };
    print_row(fmt::format("{} | {} | {:.3f}", name, step_cells(run(machines.given)),
                          1e3 * run(machines.slow_calls).total()));
  };
  print_head(
      fmt::format("Simulated ms a step on {} nodes, at {}.", most_paper_nodes, describe(machines)),
      fmt::format("variant | {} | step {}", step_head, slow_call_head(machines)));
  row("forloop-last", case_of("forloop-last"));
  Overrides options;
  for (const std::string option :
       {"messages=per-rank", "ghosts=alias", "reduction=merged", "reduction=columns"}) {
    options.push_back("parallel." + option);
    row("and " + option, case_of("forloop-last", options));
  }
  row("persistent, which has these options", case_of("persistent"));
  row("and field.solver=local", case_of("persistent", {"field.solver=local"}));
}

void print_scaling(const MachinePair& machines, int steps) {
  constexpr int fewest_nodes = 8;
  print_head(
      fmt::format("Simulated ms a step of persistent, and its efficiency from {} nodes, at {}.",
                  fewest_nodes, describe(machines)),
      fmt::format("solver | nodes | efficiency | {} | efficiency {} | step", step_head,
                  slow_call_head(machines)));
  for (const std::string solver : {"spectral", "local"}) {
    const Case setup = case_of("persistent", {"field.solver=" + solver});
    std::array<double, 2> first_node_seconds{};
    for (int nodes = fewest_nodes; nodes <= 4 * most_paper_nodes; nodes *= 2) {
      const StepTime given = simulate(setup, with_nodes(machines.given, nodes), steps);
      const StepTime slow = simulate(setup, with_nodes(machines.slow_calls, nodes), steps);
      const std::array node_seconds{nodes * given.total(), nodes * slow.total()};
      if (nodes == fewest_nodes) first_node_seconds = node_seconds;
      print_row(fmt::format("{} | {} | {:.0f}% | {} | {:.0f}% | {:.3f}", solver, nodes,
                            100 * first_node_seconds[0] / node_seconds[0], step_cells(given),
                            100 * first_node_seconds[1] / node_seconds[1], 1e3 * slow.total()));
    }
  }
}

}  // namespace vlasotile::projection
