#include "run/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <new>
#include <optional>

#include "base/errors.hpp"
#include "guards/run_watch.hpp"
#include "io/result_files.hpp"
#include "io/trace_file.hpp"
#include "run/checkpoints.hpp"
#include "run/placement.hpp"
#include "run/recorder.hpp"
#include "run/report.hpp"
#include "run/run_solver.hpp"
#include "variants/table.hpp"

namespace vlasotile {
namespace {

/// config.toml must give the bits of its run, which "auto" would not after a restart has inherited
/// another height than the automatic one.
void spell_out_inherited_tile(Case& setup, const Case& given, const Communicator& ranks) {
  if (setup.parallel.tile || !setup.parallel.inherited_tile_height) return;
  const auto [width, height] = agreed_layout(setup, ranks).tile;
  if (height == agreed_layout(given, ranks).tile[1]) return;
  setup.resolved_toml =
      parse_case(setup.resolved_toml, result_name::config,
                 {fmt::format("parallel.tile=[{},{}]", width, height)}, variant_presets())
          .resolved_toml;
}

/// The case as the solver is to run it: with rows for the watch besides the user's.
Case with_watched_rows(Case setup) {
  setup.output.watched = RunWatch::cadence;
  return setup;
}

class Run {
 public:
  Run(RestartDecision& restart, const RunSettings& settings,
      const std::optional<OutputFolder>& folder, const Communicator& ranks, Console& console)
      : setup_(restart.setup),
        settings_(settings),
        ranks_(ranks),
        console_(console),
        solver_(make_solver(with_watched_rows(setup_), restart.initial, settings.use_reference,
                            ranks, console)),
        stepper_(*solver_.stepper),
        first_step_(stepper_.step()),
        watch_(start_watch(restart.initial)),
        recorder_(restart, settings.folder, folder, ranks, console),
        checkpoints_(setup_, settings,
                     restart.initial.saved ? std::optional(first_step_) : std::nullopt, ranks),
        trace_is_due_(setup_.output.trace_steps.has_value()) {
    // The files that f came from are closed, so that they can be removed.
    restart.initial.f.clear();
    if (settings.timeline_observer) solver_.tiled->timeline().observe(settings.timeline_observer);
  }

  RunEnd execute() {
    console_.say(
        opening_report(setup_, describe_solver(solver_, setup_, ranks_.size()), first_step_));
    const bool has_own_processors = settings_.expects_own_processors && check_binding();
    try {
      step_until_end_or_stop();
      const Stopwatch writing(output_seconds_);
      recorder_.end_at(stepper_.step());
      recorder_.finish();
    } catch (const ResumableError& error) {
      const bool is_saved = succeeds<RunError>([&] { save(); }) && setup_.checkpoint.enabled;
      close_after_failure();
      if (!is_saved) throw;
      throw RunError(
          fmt::format("{}; --restart goes on from step {}", error.what(), stepper_.step()));
    } catch (const RunError&) {
      close_after_failure();
      throw;
    } catch (const std::bad_alloc&) {
      // The other ranks do not see this error, so no collective clean-up is possible.
      if (ranks_.size() > 1) throw;
      close_after_failure();
      throw RunError(out_of_memory);
    }
    if (has_own_processors) check_where_threads_ran();
    const bool finished = stepper_.step() == setup_.time.steps;
    // "stopped" promises a checkpoint.
    const char* const unfinished = setup_.checkpoint.enabled ? "stopped" : "failed";
    const Summary summary = write_summary(finished ? "finished" : unfinished);
    console_.say(closing_report(setup_, summary, settings_.folder));
    return {finished, stepper_.step()};
  }

 private:
  /// Collective. Checks the start before any file is written, as that may refuse it.
  std::unique_ptr<RunWatch> start_watch(const InitialCondition& start) {
    const Stopwatch setting_up(solver_.setup_seconds);
    const std::vector<std::vector<double>> densities = stepper_.densities();
    const std::vector<SpeciesHealth> health = stepper_.health();
    std::unique_ptr<RunWatch> watch;
    ranks_.on_root([&] {
      watch = std::make_unique<RunWatch>(
          StartingPlasma{setup_, start, densities, health}, survey_start(setup_, start, densities),
          [&console = console_](const std::string& warning) { console.warn(warning); });
    });
    return watch;
  }

  /// Warns, and returns false, if the threads are bound so that some must share a processor.
  bool check_binding() {
    const int threads = solver_.tiled->timeline().threads();
    const double crowding = worst_crowding(allowed_processors_of_team(threads), ranks_);
    if (crowding <= 1) return true;
    console_.warn(crowding_warning(
        crowding,
        "they are bound to the same processors; set OMP_PLACES=cores and OMP_PROC_BIND=close, and "
        "give each rank cores of its own"));
    return false;
  }

  /// Threads that may move can still be kept together by the system. In a short run, or for threads
  /// that mostly sleep, that may be chance.
  void check_where_threads_ran() {
    const bool is_long = loop_seconds_ >= 1 && stepper_.step() - first_step_ >= 50;
    const double crowding = worst_crowding(
        is_long ? processors_seen(solver_, loop_seconds_ / 2) : std::vector<ProcessorSet>(),
        ranks_);
    if (crowding <= 1) return;
    console_.warn(crowding_warning(crowding,
                                   "the system kept them together throughout; end other work on "
                                   "the machine, or bind them with OMP_PROC_BIND=close"));
  }

  void record() {
    const Stopwatch writing(output_seconds_);
    recorder_.record(stepper_);
  }

  void save() {
    const Stopwatch writing(output_seconds_);
    recorder_.flush();
    checkpoints_.save(stepper_, recorder_, watch_ ? watch_->record() : WatchRecord{});
  }

  /// Throws if the folder has been moved or removed, which is then the failure's real cause.
  void close_after_failure() {
    recorder_.require_own_folder();
    succeeds<RunError>([&] { recorder_.finish(); });
    succeeds<RunError>([&] { write_summary("failed"); });
  }

  void step_until_end_or_stop() {
    using Need = Checkpoints::Need;
    Progress progress(console_, setup_.time, first_step_);
    const StepListener listener = [&](Step step, const Diagnostics* row) {
      const bool is_due = setup_.output.diagnostics.due(step, setup_.time.steps);
      recorder_.note_step(is_due ? row : nullptr);
      if (row != nullptr) watch_->check_row(*row);
      if (is_due && settings_.observer) settings_.observer(*row);
      progress.show(step);
    };
    stepper_.advance_to(first_step_, listener);
    for (;;) {
      const Step step = stepper_.step();
      record();
      Need need = checkpoints_.agreed_need(step);
      // Each submission takes a step at least, so that a job which resubmits itself ends.
      if (step == first_step_) need = Need::none;
      if (step == setup_.time.steps) need = Need::stop;
      if (trace_is_due_ && (step == trace_step() || need == Need::stop)) write_trace_so_far();
      if (need != Need::none) save();
      if (need == Need::stop) return;
      Step next = std::min(recorder_.next_after(step), checkpoints_.next_after(step));
      if (trace_is_due_) next = std::min(next, trace_step());
      advance_timed(next, listener);
      const std::vector<SpeciesHealth> health = stepper_.health();
      if (watch_) watch_->check_state(stepper_.step(), health);
    }
  }

  /// The trace is written a step late, so that writing it does not disturb the last traced step.
  [[nodiscard]] Step trace_step() const {
    return std::min(setup_.output.trace_steps.value().last + 1, setup_.time.steps);
  }

  void write_trace_so_far() {
    const Stopwatch writing(output_seconds_);
    trace_is_due_ = false;
    StepRange steps = setup_.output.trace_steps.value();
    steps.last = std::min(steps.last, stepper_.step());
    if (steps.first > steps.last) return;
    recorder_.write_whole_file(result_name::trace, [&](const std::filesystem::path& path) {
      write_trace(path, solver_.tiled->timeline(), setup_, steps, ranks_);
    });
  }

  void advance_timed(Step target, const StepListener& listener) {
    const Stopwatch stepping(loop_seconds_);
    stepper_.advance_to(target, listener, [&] {
      return checkpoints_.own_need() != Checkpoints::Need::none ||
             (watch_ && watch_->wants_pause());
    });
  }

  Summary write_summary(const std::string& status) {
    const std::chrono::duration<double> so_far =
        std::chrono::steady_clock::now() - settings_.started;
    const Outcome own{status,
                      stepper_.step() - first_step_,
                      loop_seconds_,
                      output_seconds_,
                      so_far.count() / static_cast<double>(clock_slowdown),
                      console_.warnings()};
    Summary summary = summarise(solver_, own, setup_, ranks_);
    recorder_.in_own_folder([&] {
      write_file_atomically(settings_.folder / result_name::summary, to_json(summary, setup_));
    });
    return summary;
  }

  const Case& setup_;
  const RunSettings& settings_;
  const Communicator& ranks_;
  Console& console_;
  RunSolver solver_;
  Stepper& stepper_;
  Step first_step_;
  /// Null but on the root rank.
  std::unique_ptr<RunWatch> watch_;
  Recorder recorder_;
  Checkpoints checkpoints_;
  bool trace_is_due_;
  double loop_seconds_ = 0;
  double output_seconds_ = 0;
};

}  // namespace

RunEnd run_case(const Case& setup, const RunSettings& settings, const Communicator& ranks,
                Console& console) {
  std::optional<OutputFolder> folder;
  std::vector<std::filesystem::path> results;
  ranks.on_root([&] {
    results = folder.emplace(settings.folder).results();
    if (settings.existing == ExistingResults::refuse) folder->refuse_results();
  });
  if (folder && !folder->is_certainly_exclusive()) {
    console.warn(fmt::format(
        "the last run in {} did not end cleanly, and this file system has no locks to tell whether "
        "it still goes on; make sure that it does not",
        settings.folder.string()));
  }
  RestartDecision restart = decide_restart(setup, settings, results, ranks, console);
  if (const std::optional<Step> step = restart.already_at) {
    console.say(nothing_to_do_report(setup, *step, settings.folder));
    return {true, *step};
  }
  spell_out_inherited_tile(restart.setup, setup, ranks);
  return Run(restart, settings, folder, ranks, console).execute();
}

}  // namespace vlasotile
