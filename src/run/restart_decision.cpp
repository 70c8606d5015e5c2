#include "run/restart_decision.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "base/errors.hpp"
#include "case/difference.hpp"
#include "io/checkpoint_file.hpp"
#include "io/file.hpp"
#include "io/initial_file.hpp"
#include "io/result_files.hpp"
#include "physics/failures.hpp"
#include "run/old_results.hpp"
#include "run/summary.hpp"
#include "variants/table.hpp"

namespace vlasotile {
namespace {

namespace fs = std::filesystem;

/// Newest first.
std::vector<Step> checkpoint_steps(const fs::path& folder, const Communicator& ranks) {
  std::string listing;
  ranks.on_root(
      [&] { listing = fmt::format("{}", fmt::join(checkpoint_files.steps_in(folder), " ")); });
  std::istringstream words(ranks.broadcast(listing));
  std::vector<Step> steps{std::istream_iterator<Step>(words), {}};
  std::ranges::reverse(steps);
  return steps;
}

/// Returns the earlier case.
Case require_same_physics(const Case& setup, const std::string& earlier_text,
                          const fs::path& source) {
  Case earlier = parse_case(earlier_text, source, {}, variant_presets());
  if (const auto difference = difference_in_physics(earlier, setup)) {
    throw InputError(fmt::format(
        "{}: this is {}, but was {} in {}; a restart may change only time.end, time.steps, "
        "[parallel], [output] and [checkpoint], so undo that, or start anew with --overwrite or "
        "--output",
        difference->key, difference->after, difference->before, source.string()));
  }
  return earlier;
}

/// The row at `step` is dropped if it was written only because the earlier run ended there.
Step last_kept_row(Step step, Cadence earlier, Cadence later, Step last) {
  const bool on_cadence = earlier.interval != Cadence::never && step % earlier.interval == 0;
  return on_cadence || later.due(step, last) ? step : step - 1;
}

void inherit_tile_height(Case& setup, int height, Console& console) {
  setup.parallel.inherited_tile_height = height;
  if (!setup.parallel.tile) return;
  const int wanted = (*setup.parallel.tile)[1];
  const auto cuts_alike = [&](const Species& species) {
    return std::min(wanted, species.v.points) == std::min(height, species.v.points);
  };
  if (std::ranges::all_of(setup.species, cuts_alike)) return;
  console.warn(fmt::format(
      "parallel.tile: the checkpoint was made with tiles {} high, not {}, so the last bits will "
      "differ from those of an unbroken run; to keep them, use that height or \"auto\"",
      height, wanted));
}

/// Takes the checkpoint's tile height, and warns if the bits will differ from an unbroken run's.
void inherit_solver(Case& setup, int tile_height, bool use_reference, Console& console) {
  const bool was_reference = tile_height == 0;
  if (was_reference != use_reference) {
    console.warn(fmt::format(
        "the checkpoint was made {0} --reference, so the last bits will differ from those of an "
        "unbroken run; to keep them, restart {0} it",
        was_reference ? "with" : "without"));
  } else if (!use_reference) {
    inherit_tile_height(setup, tile_height, console);
  }
}

void resume_from(StoredRun stored, const fs::path& path, RestartDecision& restart) {
  Case& setup = restart.setup;
  const Case earlier = require_same_physics(setup, stored.case_text, path);
  const SavedState& saved = stored.initial.saved.value();
  const Step last = setup.time.steps;
  restart.diagnostics_through =
      last_kept_row(saved.step, earlier.output.diagnostics, setup.output.diagnostics, last);
  restart.fields_through =
      last_kept_row(saved.step, earlier.output.fields, setup.output.fields, last);
  restart.earlier = {earlier, stored.case_text};
  if (saved.step > last) restart.already_at = saved.step;
  restart.initial = std::move(stored.initial);
}

void find_intact_checkpoint(const std::vector<Step>& steps, const fs::path& folder,
                            RestartDecision& restart, const Communicator& ranks, Console& console) {
  std::vector<std::string> damaged;
  for (const Step step : steps) {
    const fs::path path = checkpoint_files.path(folder, step);
    if (std::optional<StoredRun> stored = open_checkpoint(path, ranks)) {
      resume_from(std::move(*stored), path, restart);
      for (const std::string& name : damaged) {
        console.warn(fmt::format("{} is damaged, so {} is used; check the disk", name,
                                 path.filename().string()));
      }
      return;
    }
    restart.damaged.push_back(step);
    damaged.push_back(path.string());
  }
  throw InputError(fmt::format(
      "no checkpoint is sound: {} {} damaged; put back a copy, or start anew with --overwrite or "
      "--output",
      fmt::join(damaged, " and "), damaged.size() == 1 ? "is" : "are"));
}

/// Results without a checkpoint may be replaced only if they are an unfinished run of this case.
void require_interrupted_run(RestartDecision& restart, const fs::path& folder,
                             const std::optional<RunEnd>& ending, const Communicator& ranks) {
  const Case& setup = restart.setup;
  const fs::path config = folder / result_name::config;
  const auto refuse = [&](const std::string& cause) {
    throw InputError(fmt::format(
        "{} holds {}, but no checkpoint to go on from; start anew with --overwrite or --output",
        folder.string(), cause));
  };
  ranks.on_root([&] {
    if (!fs::exists(config)) refuse("results");
    const std::string text = read_case_file(config);
    restart.earlier = {require_same_physics(setup, text, config), text};
    const Case& earlier = restart.earlier->setup;
    // The stopped run wrote a checkpoint, which has since been removed.
    if (ending && !ending->finished && earlier.checkpoint.enabled) {
      refuse(fmt::format("a run that stopped at step {}", ending->step));
    }
    if (!(ending && ending->finished) && earlier.time.steps > setup.time.steps) {
      refuse(fmt::format("results of a longer run, of {} steps", earlier.time.steps));
    }
  });
  if (ending && ending->finished && ending->step < setup.time.steps) {
    refuse(fmt::format("a run that finished at step {}", ending->step));
  }
}

void prepare_restart(const fs::path& folder, const std::vector<fs::path>& results,
                     RestartDecision& restart, const Communicator& ranks, Console& console) {
  const std::optional<RunEnd> ending = ending_in(ranks.broadcast(
      ranks.is_root() ? read_file(folder / result_name::summary).value_or("") : ""));
  const std::vector<Step> steps = checkpoint_steps(folder, ranks);
  if (steps.empty()) {
    require_interrupted_run(restart, folder, ending, ranks);
  } else {
    find_intact_checkpoint(steps, folder, restart, ranks, console);
  }
  // A finished run with a damaged checkpoint is rerun to replace it, unless this run ends sooner.
  const Step last = restart.setup.time.steps;
  if (ending && ending->finished && ending->step >= last + (restart.damaged.empty() ? 0 : 1)) {
    restart.already_at = ending->step;
  }
  const std::optional<SavedState>& saved = restart.initial.saved;
  if (saved || restart.already_at) {
    ranks.on_root([&] {
      check_old_results(folder, results, restart, console);
      restart.config_was_edited =
          saved &&
          config_was_edited(folder, restart, ending && ending->step == saved->step, console);
    });
  } else {
    console.warn(fmt::format(
        "{} has no checkpoint, so the run starts again at step 0 and replaces the results there",
        folder.string()));
  }
}

void trace_only_after(Step step, const fs::path& folder, Case& setup, Console& console) {
  std::optional<StepRange>& traced = setup.output.trace_steps;
  if (!traced) return;
  traced->first = std::max(traced->first, step + 1);
  if (traced->first <= traced->last) return;
  traced.reset();
  if (std::error_code unreadable; fs::exists(folder / result_name::trace, unreadable)) return;
  console.warn(fmt::format(
      "output.trace_steps: the run is past those steps, so nothing is traced; name steps after {}",
      step));
}

void refuse_to_remove_initial_files(const Case& setup, const std::vector<fs::path>& results) {
  for (const Species& species : setup.species) {
    if (!species.initial_file) continue;
    for (const fs::path& result : results) {
      if (std::error_code absent; !fs::equivalent(result, species.initial_file->path, absent))
        continue;
      throw InputError(fmt::format(
          "{}: this run would remove {}; copy it elsewhere, or choose another folder with --output",
          species.initial_file->origin, result.string()));
    }
  }
}

}  // namespace

RestartDecision decide_restart(const Case& setup, const RunSettings& settings,
                               const std::vector<fs::path>& results, const Communicator& ranks,
                               Console& console) {
  RestartDecision restart;
  restart.setup = setup;
  const bool has_results = ranks.max(results.empty() ? 0 : 1) > 0;
  if (settings.existing == ExistingResults::restart && has_results) {
    prepare_restart(settings.folder, results, restart, ranks, console);
  }
  if (restart.already_at) return restart;
  require_distinct_times(setup, restart.initial.saved.has_value());
  if (const std::optional<SavedState>& saved = restart.initial.saved) {
    trace_only_after(saved->step, settings.folder, restart.setup, console);
    inherit_solver(restart.setup, saved->tile_height, settings.use_reference, console);
    return restart;
  }
  ranks.run_and_share_errors([&] {
    refuse_to_remove_initial_files(setup, results);
    restart.initial = open_initial_files(setup);
  });
  return restart;
}

}  // namespace vlasotile
