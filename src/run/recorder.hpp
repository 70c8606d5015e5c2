#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>

#include "io/diagnostics_file.hpp"
#include "io/fields_file.hpp"
#include "io/output_folder.hpp"
#include "io/xdmf_index.hpp"
#include "run/restart_decision.hpp"
#include "stepper/stepper.hpp"

namespace vlasotile {

/// Writes a run's config.toml, diagnostics, fields and snapshots, and never writes into a folder
/// that has been moved or replaced. Unless marked otherwise, every function is collective and
/// throws RunError on every rank.
class Recorder {
 public:
  /// Removes old results, or on a restart trims them. Only the root rank has `claimed`.
  Recorder(const RestartDecision& restart, std::filesystem::path folder,
           const std::optional<OutputFolder>& claimed, const Communicator& ranks, Console& console);

  /// On the root rank, at every step. `row` is null unless diagnostics are due.
  void note_step(const Diagnostics* row);
  /// Writes the snapshot and the fields if they are due, unless an earlier run has written them.
  void record(Stepper& stepper);
  /// The next step at which a snapshot or the fields are due, or the run's last step.
  [[nodiscard]] Step next_after(Step step) const;
  /// Calls `write` with the path for `name`, after setting aside any older file of that name.
  void write_whole_file(std::string_view name,
                        const std::function<void(const std::filesystem::path&)>& write);

  /// Runs `work` on the root rank, after checking that the run still holds the folder.
  void in_own_folder(const std::function<void()>& work) const;
  /// The same check alone, for use before a write by all ranks.
  void require_own_folder() const;
  /// Returns once everything is on the disk.
  void flush();
  /// Sets aside an earlier submission's snapshots after `step`, at which this run ends.
  void end_at(Step step);
  /// Flushes, and removes the spare room from fields.h5 and the index. Then throws if any result
  /// file is missing, truncated or changed.
  void finish();

 private:
  /// These run on the root rank.
  void prepare_folder(const RestartDecision& restart);
  void open_files(const RestartDecision& restart);
  void check_open_files();
  void set_snapshots_aside_after(Step step);
  void keep_snapshot_if_it_differs(const std::filesystem::path& old,
                                   const std::filesystem::path& written);
  void remember_size(const std::filesystem::path& file);
  void restore_config();
  void require_written_files() const;

  const Case& setup_;
  std::filesystem::path folder_;
  const std::optional<OutputFolder>& claimed_;
  const Communicator& ranks_;
  std::optional<Step> resumed_at_;
  /// The members below are used only on the root rank.
  SetAside aside_;
  std::optional<DiagnosticsFile> diagnostics_;
  std::optional<FieldsFile> fields_;
  std::optional<XdmfIndex> index_;
  /// Snapshots and the trace, with the sizes that they must still have at the end.
  std::map<std::filesystem::path, std::uintmax_t> written_sizes_;
  std::chrono::steady_clock::time_point checked_at_ = std::chrono::steady_clock::now();
};

}  // namespace vlasotile
