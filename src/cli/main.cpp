#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <limits>

#include "base/errors.hpp"
#include "base/floating_point_modes.hpp"
#include "case/load.hpp"
#include "cli/arguments.hpp"
#include "cli/stop_signals.hpp"
#include "io/hdf5.hpp"
#include "run/dry_run.hpp"
#include "run/processors.hpp"
#include "run/provenance.hpp"
#include "selftest/self_test.hpp"
#include "solver/tiled_solver.hpp"
#include "variants/requirements.hpp"

namespace vlasotile {
namespace {

constexpr int failed_while_running = 1;
constexpr int bad_input = 2;

const auto program_start = std::chrono::steady_clock::now();

/// What must be settled before MPI starts.
struct StartupNeeds {
  ThreadLevel thread_level = ThreadLevel::serialized;
  bool priorities = false;
  /// Whether to hold stop signals: true for a run, unless its case comes from a pipe.
  bool stops_cleanly = false;
};

/// Reads the case before MPI starts, to learn what its variant needs. A case on a pipe can be read
/// only once, so it gets what serves every variant. Errors are ignored here: they are found again,
/// and reported once, when MPI is up.
StartupNeeds startup_needs(int argc, char** argv) {
  try {
    const Arguments arguments = parse_arguments(argc, argv);
    if (arguments.action == Action::info) return {ThreadLevel::multiple, true};
    if (arguments.action == Action::self_test) return {ThreadLevel::serialized, true};
    if (arguments.action != Action::run) return {};
    if (!std::filesystem::is_regular_file(arguments.case_file))
      return {ThreadLevel::serialized, true};
    const Case setup = parse_case(read_case_file(arguments.case_file), arguments.case_file,
                                  arguments.overrides, variant_presets());
    const Variant& variant = variant_named(setup.parallel.variant);
    return {variant.thread_level, variant.priorities_used > 0, true};
  } catch (const std::runtime_error&) {
    return {};
  }
}

/// libgomp reads its environment as it loads, so the program executes itself again. If the exec
/// fails, the run goes on without task priorities and warns.
void reexec_with_priorities(char** argv) {
  // The new process would inherit the place that libgomp has pinned this one to.
  const cpu_set_t allowed = allowed_processors();
  sched_setaffinity(0, sizeof allowed, &allowed);
  setenv("OMP_MAX_TASK_PRIORITY", std::to_string(highest_task_priority).c_str(), 0);
  std::error_code unreadable;
  execv(std::filesystem::read_symlink("/proc/self/exe", unreadable).c_str(), argv);
}

Case load_case(const Arguments& arguments, const Communicator& ranks) {
  std::string text;
  ranks.on_root([&] { text = read_case_file(arguments.case_file); });
  return parse_case(ranks.broadcast(text), arguments.case_file, arguments.overrides,
                    variant_presets());
}

std::string variant_listing() {
  std::string text;
  for (const Variant& variant : variants()) {
    text += fmt::format("{:<18} {}\n", variant.name, variant.summary);
  }
  return text;
}

/// The text of --info. MPI must have been started.
std::string build_listing() {
  std::string text;
  for (const auto& [name, value] : build_info()) text += fmt::format("{:<16} {}\n", name, value);
  return text;
}

std::string dry_run(const Arguments& arguments, const Communicator& ranks, Console& console) {
  const Case setup = load_case(arguments, ranks);
  const int planned_ranks = arguments.ranks.value_or(ranks.size());
  const DryRunOptions options{planned_ranks,
                              planned_thread_count(grid_points(setup), planned_ranks, ranks),
                              agreed_simd_level(setup.parallel.simd, ranks), arguments.json};
  std::string description;
  ranks.on_root([&] { description = describe_run(setup, arguments.run, options, console); });
  return description;
}

void self_test(const Communicator& ranks, Console& console) {
  // No grid limits the threads, so that all of them are tried.
  choose_thread_count(std::numeric_limits<double>::infinity(), ranks, console);
  run_self_test(ranks, [&](const std::string& line) { console.say(line); });
}

void act(const Arguments& arguments, const Communicator& ranks) {
  Console console(ranks.is_root(), arguments.quiet, arguments.json_progress);
  const auto print = [&](const std::string& text) {
    if (ranks.is_root()) std::cout << text << std::flush;
  };
  switch (arguments.action) {
    case Action::help:
      return print(arguments.help);
    case Action::version:
      return print("vlasotile " + std::string(version()) + '\n');
    case Action::info:
      return print(build_listing());
    case Action::list_variants:
      return print(variant_listing());
    case Action::dry_run:
      return print(dry_run(arguments, ranks, console));
    case Action::print_case:
      return print(load_case(arguments, ranks).resolved_toml);
    case Action::self_test:
      return self_test(ranks, console);
    case Action::run:
      break;
  }
  Case setup = load_case(arguments, ranks);
  RunSettings settings = arguments.run;
  if (!settings.use_reference) fit_to_machine(setup, settings, ranks, console);
  catch_stop_signals();
  settings.started = program_start;
  settings.wants_stop = stop_was_signalled;
  const RunEnd end = run_case(setup, settings, ranks, console);
  if (!end.finished && !setup.checkpoint.enabled) {
    throw RunError(
        fmt::format("a signal stopped the run at step {} of {}, and it cannot go on from there; "
                    "next time leave checkpoint.enabled true",
                    end.step, setup.time.steps));
  }
}

int run_program(int argc, char** argv) {
  const Communicator ranks = Communicator::world();
  // Every rank throws the same InputError or RunError. The barrier keeps the launcher, which ends
  // the job when the first rank exits, from cutting the message off.
  const auto report = [&](const std::exception& error, int status) {
    if (ranks.is_root()) std::cerr << "error: " + std::string(error.what()) + '\n';
    ranks.barrier();
    return status;
  };
  try {
    act(parse_arguments(argc, argv), ranks);
    return EXIT_SUCCESS;
  } catch (const InputError& error) {
    return report(error, bad_input);
  } catch (const RunError& error) {
    return report(error, failed_while_running);
  } catch (const std::exception& error) {
    const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    std::cerr << fmt::format("error: rank {}: {}\n", ranks.rank(),
                             lacks_memory ? out_of_memory : error.what());
    MpiSession::abort(failed_while_running);
  }
}

}  // namespace
}  // namespace vlasotile

int main(int argc, char** argv) {
  using namespace vlasotile;
  const DefaultFloatingPoint mode;
  // Past `ulimit -f` a write should fail with a message, rather than kill the run.
  std::signal(SIGXFSZ, SIG_IGN);
  const StartupNeeds needs = startup_needs(argc, argv);
  if (!configure_task_runtime() && needs.priorities) reexec_with_priorities(argv);
  if (needs.stops_cleanly) hold_stop_signals();
  hdf5::skip_clean_up_at_exit();
  const MpiSession session(needs.thread_level);
  return run_program(argc, argv);
}
