#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <string>
#include <vector>

#include "bench/projection/report.hpp"
#include "bench/projection/workload.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile::projection {
namespace {

struct Arguments {
  Machine machine;
  int steps = 1;
  bool is_one_run = false;
  std::vector<std::string> overrides;
};

/// For a figure that is typed in multiples of `unit`.
void add_figure(CLI::App& app, const std::string& name, double& value, double unit, double least,
                const std::string& help) {
  const auto store = [&value, name, unit, least](double typed) {
    constexpr double most = 1e6;
    if (std::isnan(typed) || typed < least || typed > most) {
      throw CLI::ValidationError(name, fmt::format("give a number from {} to {}", least, most));
    }
    value = typed * unit;
  };
  CLI::Option* option = app.add_option_function<double>(name, store, help);
  if (value > 0) option->default_str(fmt::format("{:g}", value / unit));
}

void add_options(CLI::App& app, Arguments& arguments) {
  Machine& machine = arguments.machine;
  CLI::Option* nodes =
      app.add_option("--nodes", machine.nodes, "Simulate one run, in place of the report")
          ->check(CLI::Range(1, 1024))
          ->each([&](const std::string&) { arguments.is_one_run = true; });
  app.add_option("KEY=VALUE", arguments.overrides, "Overrides a key of the case in that run")
      ->needs(nodes);
  const auto add_count = [&](const char* name, int& count, int most, const char* help) {
    app.add_option(name, count, help)->check(CLI::Range(1, most))->capture_default_str();
  };
  add_count("--ranks-per-node", machine.ranks_per_node, 64, "A power of two, as are the nodes");
  add_count("--threads", machine.threads, 1024, "Per rank");
  add_count("--steps", arguments.steps, 1000, "Steps to average, after one to warm up");
  add_figure(app, "--tile-us", machine.tile_seconds, microsecond, 0.01,
             "Core time for 64 x 64 points; calibrated on the paper if absent");
  add_figure(app, "--core-slowdown", machine.core_slowdown, 1, 0.01,
             "A core's time for serial work, over that of the measured core");
  add_figure(app, "--barrier-us", machine.barrier_seconds, microsecond, 0, "A barrier of threads");
  add_figure(app, "--link-gbits", machine.link_bytes_per_second, 1e9 / 8, 0.01,
             "A link's bandwidth");
  add_figure(app, "--link-us", machine.link_seconds, microsecond, 0, "A link's latency");
  add_figure(app, "--message-us", machine.message_seconds, microsecond, 0,
             "Core time to post a send or a receive");
}

void project(const Arguments& arguments) {
  const Case setup = paper_case(arguments.overrides);
  const auto calibrated = [](Machine machine) {
    if (machine.tile_seconds == 0) machine.tile_seconds = paper_tile_seconds(machine);
    return machine;
  };
  if (arguments.is_one_run) return print_one(setup, calibrated(arguments.machine), arguments.steps);

  Machine slow_calls = arguments.machine;
  slow_calls.message_seconds = 10 * microsecond;
  MachinePair machines{calibrated(arguments.machine), calibrated(slow_calls)};
  print_published(machines, arguments.steps);
  print_options(machines, arguments.steps);
  print_scaling(machines, arguments.steps);
  machines.given.tile_seconds = machines.slow_calls.tile_seconds = slow_calls.own_tile_seconds();
  print_scaling(machines, arguments.steps);
}

}  // namespace
}  // namespace vlasotile::projection

int main(int argc, char** argv) {
  constexpr int run_failed = 1;
  constexpr int bad_input = 2;
  CLI::App app("Simulates configs/richard-2018.toml on a cluster; see docs/projection.md.");
  try {
    vlasotile::projection::Arguments arguments;
    vlasotile::projection::add_options(app, arguments);
    app.parse(argc, argv);
    vlasotile::projection::project(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : bad_input;
  } catch (const std::exception& error) {
    fmt::print(stderr, "projection: {}\n", error.what());
    return dynamic_cast<const vlasotile::InputError*>(&error) != nullptr ? bad_input : run_failed;
  }
}
