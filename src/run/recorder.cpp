#include "run/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/result_files.hpp"
#include "io/snapshot_file.hpp"

namespace vlasotile {

namespace fs = std::filesystem;

Recorder::Recorder(const RestartDecision& restart, fs::path folder,
                   const std::optional<OutputFolder>& claimed, const Communicator& ranks,
                   Console& console)
    : setup_(restart.setup),
      folder_(std::move(folder)),
      claimed_(claimed),
      ranks_(ranks),
      aside_(folder_, [&console](const std::string& warning) { console.warn(warning); }) {
  if (restart.initial.saved) resumed_at_ = restart.initial.saved->step;
  in_own_folder([&] {
    prepare_folder(restart);
    write_file_atomically(folder_ / result_name::config, setup_.resolved_toml);
    open_files(restart);
  });
}

void Recorder::prepare_folder(const RestartDecision& restart) {
  claimed_.value().remove_temporaries();
  if (!resumed_at_) return claimed_.value().remove_results();
  remove_file(folder_ / result_name::summary);
  for (const Step step : restart.damaged) {
    const fs::path path = checkpoint_files.path(folder_, step);
    fs::rename(path, fs::path(path) += damaged_extension);
  }
  if (restart.config_was_edited) {
    aside_.keep_copy(folder_ / result_name::config,
                     "has been edited, or is of a submission that saved nothing, and a run takes "
                     "only the case on its command line");
  }
}

void Recorder::open_files(const RestartDecision& restart) {
  const fs::path diagnostics = folder_ / result_name::diagnostics;
  if (setup_.output.diagnostics.interval != Cadence::never || fs::exists(diagnostics)) {
    diagnostics_.emplace(diagnostics, setup_, restart.diagnostics_through, aside_);
  }
  fields_.emplace(folder_ / result_name::fields, setup_, restart.fields_through, aside_);
  const std::vector<Step> snapshots = snapshot_files.steps_in(folder_);
  index_.emplace(folder_, setup_, snapshots, resumed_at_.value_or(-1), aside_);
  set_snapshots_aside_after(setup_.time.steps);
  for (const Step step : snapshots) {
    if (step <= resumed_at_) remember_size(snapshot_files.path(folder_, step));
  }
}

void Recorder::set_snapshots_aside_after(Step step) {
  std::vector<fs::path> later;
  for (const Step snapshot_step : index_.value().forget_after(step)) {
    const fs::path path = snapshot_files.path(folder_, snapshot_step);
    if (entry_exists(path)) later.push_back(path);
  }
  if (later.empty()) return;
  aside_.move(later, fmt::format("this run ends at step {}, before {} of an earlier submission's "
                                 "snapshots, up to {}",
                                 step, later.size(), later.back().filename().string()));
}

void Recorder::check_open_files() {
  claimed_.value().require_still_ours();
  if (diagnostics_) diagnostics_->restore_if_lost();
  fields_.value().restore_if_lost();
  checked_at_ = std::chrono::steady_clock::now();
}

void Recorder::in_own_folder(const std::function<void()>& work) const {
  ranks_.on_root([&] {
    claimed_.value().require_still_ours();
    work();
  });
}

void Recorder::require_own_folder() const {
  in_own_folder([] {});
}

void Recorder::note_step(const Diagnostics* row) {
  // Each check costs a parallel file system a few requests, during which all ranks wait.
  constexpr std::chrono::seconds check_interval{1};
  if (row != nullptr) diagnostics_.value().append(*row);
  if (std::chrono::steady_clock::now() - checked_at_ >= check_interval) check_open_files();
}

void Recorder::record(Stepper& stepper) {
  const Step step = stepper.step();
  const Step last = setup_.time.steps;
  if (setup_.output.fields.due(step, last)) {
    const Profiles profiles = stepper.profiles();
    ranks_.on_root([&] {
      if (fields_.value().has(step)) return;
      if (fields_.value().is_full()) check_open_files();
      fields_.value().append(profiles);
    });
  }
  if (!setup_.output.snapshots.due(step, last)) return;
  const fs::path path = snapshot_files.path(folder_, step);
  if (step == resumed_at_ && ranks_.max(ranks_.is_root() && entry_exists(path) ? 1 : 0) > 0) return;
  Snapshot snapshot = stepper.snapshot();
  require_own_folder();
  write_snapshot(folder_, setup_, std::move(snapshot), ranks_, [&](const fs::path& written) {
    claimed_.value().require_still_ours();
    keep_snapshot_if_it_differs(path, written);
    written_sizes_[path] = fs::file_size(written);
  });
  in_own_folder([&] { index_.value().add(step); });
}

/// A snapshot left by a killed submission has the same bytes, unless a user has edited it.
void Recorder::keep_snapshot_if_it_differs(const fs::path& old, const fs::path& written) {
  if (std::error_code absent; !fs::exists(old, absent) || have_same_bytes(old, written)) return;
  aside_.keep_copy(old, "differs from the snapshot that this run writes in its place");
}

void Recorder::remember_size(const fs::path& file) {
  std::error_code absent;
  const std::uintmax_t size = fs::file_size(file, absent);
  if (!absent) written_sizes_[file] = size;
}

void Recorder::write_whole_file(std::string_view name,
                                const std::function<void(const fs::path&)>& write) {
  const fs::path path = folder_ / name;
  in_own_folder([&] {
    if (entry_exists(path)) aside_.keep_copy(path, "is of an earlier submission, and is replaced");
  });
  write(path);
  ranks_.on_root([&] { remember_size(path); });
}

Step Recorder::next_after(Step step) const {
  return std::min(setup_.output.snapshots.next_after(step, setup_.time.steps),
                  setup_.output.fields.next_after(step, setup_.time.steps));
}

void Recorder::flush() {
  ranks_.on_root([&] {
    check_open_files();
    if (diagnostics_) diagnostics_->flush();
    fields_.value().flush();
  });
}

void Recorder::end_at(Step step) {
  in_own_folder([&] { set_snapshots_aside_after(step); });
}

void Recorder::finish() {
  flush();
  // A sync may take long, so the folder's lock is checked again before each part.
  in_own_folder([&] { fields_.value().finish(); });
  in_own_folder([&] { index_.value().finish(); });
  in_own_folder([&] {
    restore_config();
    if (diagnostics_) diagnostics_->require_unchanged();
    require_written_files();
  });
}

void Recorder::restore_config() {
  const fs::path path = folder_ / result_name::config;
  const std::optional<std::string> text = read_file(path, setup_.resolved_toml.size() + 1);
  if (text == setup_.resolved_toml) return;
  if (text) aside_.keep_copy(path, "was edited during the run, which puts its own back");
  write_file_atomically(path, setup_.resolved_toml);
}

void Recorder::require_written_files() const {
  std::vector<fs::path> lost;
  for (const auto& [file, size] : written_sizes_) {
    std::error_code absent;
    if (fs::file_size(file, absent) < size || absent) lost.push_back(file);
  }
  if (lost.empty()) return;
  throw RunError(fmt::format(
      "{}{} was moved, removed or cut short during the run, so the folder lacks results; put it "
      "back, or go on without it with --restart",
      lost.front().string(),
      lost.size() > 1 ? fmt::format(", like {} more,", lost.size() - 1) : ""));
}

}  // namespace vlasotile
