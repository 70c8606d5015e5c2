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

/// Writes the files that follow a run: its case, diagnostics, fields and snapshots. It writes
/// nothing into a folder that is no longer the run's own. What is not marked otherwise is
/// collective, and throws RunError on every rank.
class Recorder {
 public:
  /// Brings the folder to the run's first step. `claimed` is the root's.
  Recorder(const RestartDecision& restart, std::filesystem::path folder,
           const std::optional<OutputFolder>& claimed, const Communicator& ranks, Console& console);

  /// On the root rank, at every step. `row` is null unless diagnostics are due.
  void note_step(const Diagnostics* row);
  /// Writes the snapshot and the fields if they are due, and not there from an earlier run.
  void record(Stepper& stepper);
  /// The next step after `step` at which either is due, or the run's last.
  [[nodiscard]] Step next_after(Step step) const;
  /// Calls `write` with the path of a file that is written once, having set an older one aside.
  void write_whole_file(std::string_view name,
                        const std::function<void(const std::filesystem::path&)>& write);

  /// Runs `work` on the root rank, unless the folder is no longer the run's own.
  void in_own_folder(const std::function<void()>& work) const;
  /// Before a write by all ranks.
  void require_own_folder() const;
  /// Returns once everything is on the disk.
  void flush();
  /// Sets aside the snapshots of an earlier submission that lie past the step at which this ends.
  void end_at(Step step);
  /// Flushes, and leaves fields.h5 and the index with no spare room. Then throws unless every file
  /// is there and whole.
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
  /// The rest is used on the root rank.
  SetAside aside_;
  std::optional<DiagnosticsFile> diagnostics_;
  std::optional<FieldsFile> fields_;
  std::optional<XdmfIndex> index_;
  /// The files that are written once, with their sizes.
  std::map<std::filesystem::path, std::uintmax_t> written_sizes_;
  std::chrono::steady_clock::time_point checked_at_ = std::chrono::steady_clock::now();
};

}  // namespace vlasotile
