#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <memory>
#include <utility>

#include "base/errors.hpp"

namespace vlasotile {
namespace {

constexpr int most_planned_ranks = 1 << 20;

/// Leaves out CLI11's notes on which options need or exclude others, and shows the positional
/// arguments as CASE.toml and KEY=VALUE.
class PlainHelp : public CLI::Formatter {
 public:
  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return "\nUsage: vlasotile CASE.toml [KEY=VALUE ...] [options]\n";
  }
  std::string make_positionals(const CLI::App* /*app*/) const override {
    return "\nKEY=VALUE overrides a key of the case, as in time.dt=0.05 or "
           "'parallel.tile=[64,64]'.\n";
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_items_expected_max() == 0 ? "" : " " + option->get_type_name();
  }
};

/// A file may have "=" in its name, so a word is an override only if there is no such file.
bool is_override(const std::string& word) {
  std::error_code unreadable;
  return word.find('=') != std::string::npos && !std::filesystem::exists(word, unreadable);
}

void read_positionals(const std::vector<std::string>& words, Arguments& arguments) {
  for (const std::string& word : words) {
    if (arguments.case_file.empty() && !is_override(word)) {
      arguments.case_file = word;
    } else if (word.find('=') != std::string::npos) {
      arguments.overrides.push_back(word);
    } else {
      throw InputError("\"" + word + "\" follows the case file " + arguments.case_file.string() +
                       ", but is not KEY=VALUE; give one case file, and write overrides without "
                       "spaces, as in time.dt=0.05");
    }
  }
  if (arguments.case_file.empty()) {
    throw InputError("no case file was given; try \"vlasotile configs/landau.toml\", or --help");
  }
}

}  // namespace

Arguments parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  std::vector<std::string> words;
  std::string folder;
  int ranks = 0;

  CLI::App app("Solves the 1D1V Vlasov-Poisson equations. Start it with or without mpirun.",
               "vlasotile");
  app.formatter(std::make_shared<PlainHelp>());
  app.footer(
      "Exit status: 0 finished, or stopped with a checkpoint; 1 failed while running;\n2 bad input "
      "(nothing is written).");
  app.add_option("words", words);
  auto* output = app.add_option("-o,--output", folder, "Where results go [output/<stem of CASE>]")
                     ->type_name("DIR");
  const auto flag = [&](const char* name, const std::string& help) {
    return app.add_flag(name)->description(help);
  };
  auto* overwrite = flag("--overwrite", "First remove the results there, and no other file");
  auto* restart = flag("--restart", "Go on from the newest sound checkpoint there, if it has one")
                      ->excludes(overwrite);
  auto* reference =
      app.add_flag("--reference", arguments.run.use_reference, "Use the plain serial solver");
  auto* dry_run = flag("--dry-run", "Check the case and describe the run, but write nothing")
                      ->excludes(reference);
  auto* planned_ranks = app.add_option("--ranks", ranks, "The ranks that the dry run plans for")
                            ->type_name("N")
                            ->needs(dry_run);
  app.add_flag("--json", arguments.json, "Print the dry run as JSON")->needs(dry_run);
  app.add_flag("--quiet", arguments.quiet, "Print only warnings and errors");
  auto* progress = app.add_flag("--progress", arguments.json_progress,
                                "Print the step as a line of JSON five times a second")
                       ->excludes(dry_run);
  auto* print_case = flag("--print-case", "Print the case with its overrides and defaults")
                         ->excludes(dry_run, progress, reference, output, overwrite, restart);
  const std::pair<CLI::Option*, Action> actions_without_case[] = {
      {flag("--self-test", "Check this build's results on these ranks and threads"),
       Action::self_test},
      {flag("--list-variants", "List the values of parallel.variant"), Action::list_variants},
      {flag("--info", "Describe this build and machine"), Action::info},
      {flag("--version", "Print the version"), Action::version}};

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    arguments.action = Action::help;
    arguments.help = app.help();
    return arguments;
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + "; --help lists the options");
  }
  for (const auto& [option, action] : actions_without_case) {
    if (option->count() > 0) arguments.action = action;
  }
  if (arguments.action == Action::self_test && argc > (arguments.quiet ? 3 : 2)) {
    throw InputError(
        "--self-test runs cases of its own; give it no case, and no option but --quiet");
  }
  if (arguments.action != Action::run) return arguments;

  read_positionals(words, arguments);
  if (dry_run->count() > 0) arguments.action = Action::dry_run;
  if (print_case->count() > 0) arguments.action = Action::print_case;
  if (planned_ranks->count() > 0) {
    if (ranks < 1 || ranks > most_planned_ranks) {
      throw InputError("--ranks must be between 1 and " + std::to_string(most_planned_ranks));
    }
    arguments.ranks = ranks;
  }
  if (overwrite->count() > 0) arguments.run.existing = ExistingResults::overwrite;
  if (restart->count() > 0) arguments.run.existing = ExistingResults::restart;
  if (output->count() > 0 && folder.empty()) throw InputError("--output is empty; name a folder");
  arguments.run.folder =
      folder.empty() ? "output" / arguments.case_file.stem() : std::filesystem::path(folder);
  return arguments;
}

}  // namespace vlasotile
