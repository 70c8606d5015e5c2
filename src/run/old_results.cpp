#include "run/old_results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/errors.hpp"
#include "case/limits.hpp"
#include "diagnostics/row.hpp"
#include "io/fields_file.hpp"
#include "io/result_files.hpp"
#include "io/resume_csv.hpp"
#include "io/xdmf_index.hpp"
#include "variants/table.hpp"

namespace vlasotile {
namespace {

namespace fs = std::filesystem;

class OldResults {
 public:
  OldResults(const fs::path& folder, std::span<const fs::path> files,
             const RestartDecision& restart, Console& console)
      : folder_(folder),
        earlier_(restart.earlier.value().setup),
        step_(restart.initial.saved ? restart.initial.saved->step : restart.already_at.value()),
        diagnostics_through_(restart.initial.saved ? restart.diagnostics_through : step_),
        fields_through_(restart.initial.saved ? restart.fields_through : step_),
        console_(console),
        rows_(scan_csv(folder / result_name::diagnostics, diagnostics_through_)) {
    // A checkpoint copied alone into a new folder comes with no earlier results to miss.
    const bool holds_only_checkpoints = std::ranges::all_of(files, [](const fs::path& file) {
      return file.parent_path().filename() == checkpoint_files.subfolder;
    });
    if (holds_only_checkpoints) {
      first_step_ = step_ + 1;
    } else if (!rows_.columns.empty()) {
      first_step_ = rows_.first < 0 ? step_ : std::min(rows_.first, step_);
    }
  }

  void check_diagnostics() const {
    const fs::path path = folder_ / result_name::diagnostics;
    const Step due = last_due(earlier_.output.diagnostics, diagnostics_through_);
    if ((due == step_ ? rows_.last_kept : rows_.last) < due) return warn_of_gap(path, due);
    if (rows_.last_kept < 0) return;
    for (const std::string& name : column_names(earlier_)) {
      if (std::ranges::count(rows_.columns, name) > 0) continue;
      return console_.warn(fmt::format(
          "{} has lost its column {}, so the rows up to step {} will lack those values; to have "
          "them, put back a copy",
          path.string(), name, step_));
    }
  }

  void check_fields() const {
    const fs::path path = folder_ / result_name::fields;
    const std::vector<double> times = FieldsFile::times_in(path, earlier_);
    const Step due = last_due(earlier_.output.fields, fields_through_);
    const auto reaches_due = [&](double time) { return time >= earlier_.time.at(due); };
    if (due >= 0 && std::ranges::none_of(times, reaches_due)) warn_of_gap(path, due);
  }

  void check_snapshots() const {
    const std::vector<Step> present = snapshot_files.steps_in(folder_);
    std::vector<Step> gone = steps_in_index(folder_);
    std::erase_if(
        gone, [&](Step step) { return step > step_ || std::ranges::binary_search(present, step); });
    const fs::path subfolder = folder_ / snapshot_files.subfolder;
    const Step due = last_due(earlier_.output.snapshots, step_);
    if (!gone.empty()) {
      console_.warn(fmt::format(
          "{} has lost {} of its snapshots, first {}, and those before step {} are not written "
          "again; to have them listed, put them back",
          subfolder.string(), gone.size(),
          snapshot_files.path(folder_, gone.front()).filename().string(), step_));
    } else if (due >= 0 && present.empty()) {
      warn_of_gap(subfolder, due);
    }
  }

 private:
  /// The last step up to `through` at which the earlier case wrote this output here, or -1.
  [[nodiscard]] Step last_due(Cadence cadence, Step through) const {
    if (cadence.interval == Cadence::never) return -1;
    const bool is_due_at_end = through == step_ && cadence.due(step_, earlier_.time.steps);
    const Step due = is_due_at_end ? step_ : through / cadence.interval * cadence.interval;
    return due >= first_step_ ? due : -1;
  }

  /// Only a warning: the files cannot tell lost output from a cadence shortened after `due`.
  void warn_of_gap(const fs::path& path, Step due) const {
    console_.warn(fmt::format(
        "{} {} step {}, which its cadence calls for, so the results have a gap; if you have moved "
        "or edited it, put back a copy",
        path.string(), entry_exists(path) ? "ends before" : "is missing, and with it", due));
  }

  const fs::path& folder_;
  const Case& earlier_;
  Step step_;
  Step diagnostics_through_;
  Step fields_through_;
  Console& console_;
  OldRows rows_;
  /// The first step for which the folder should hold results.
  Step first_step_ = 0;
};

/// Names the values of [parallel] in config.toml that neither the checkpoint nor this run has.
void warn_of_dropped_layout(const fs::path& path, const Case& found, const RestartDecision& restart,
                            Console& console) {
  std::vector<std::string> dropped;
  for (const auto& entry : found.values) {
    const auto has_it = [&](const Case& setup) {
      return std::ranges::count(setup.values, entry) > 0;
    };
    if (has_it(restart.setup) || has_it(restart.earlier.value().setup)) continue;
    dropped.push_back(fmt::format("{} = {}", entry.first, entry.second));
  }
  if (dropped.empty()) return;
  console.warn(fmt::format(
      "{} has {}, from an edit or a submission that saved nothing, and is written anew; to run "
      "with other values, give them on the command line",
      path.string(), fmt::join(dropped, ", ")));
}

}  // namespace

void check_old_results(const fs::path& folder, std::span<const fs::path> files,
                       const RestartDecision& restart, Console& console) {
  try {
    const OldResults results(folder, files, restart, console);
    results.check_diagnostics();
    results.check_fields();
    results.check_snapshots();
  } catch (const RunError& error) {
    // A finished run appends nothing, so an unreadable file only deserves a warning.
    if (restart.already_at) return console.warn(error.what());
    throw InputError(error.what());
  }
}

bool config_was_edited(const fs::path& folder, const RestartDecision& restart,
                       bool ended_at_checkpoint, Console& console) {
  const fs::path path = folder / result_name::config;
  const std::optional<std::string> text = read_file(path, 2 * case_limits::file_bytes);
  if (!text || *text == restart.setup.resolved_toml || *text == restart.earlier.value().text) {
    return false;
  }
  if (ended_at_checkpoint) return true;
  // A later submission may have run the same case on another layout, and died.
  const auto without_parallel_keys = [](Case setup) {
    std::erase_if(setup.values, [](const auto& key) { return key.first.starts_with("parallel."); });
    return setup.values;
  };
  try {
    const Case found = parse_case(*text, path, {}, variant_presets());
    const auto values = without_parallel_keys(found);
    if (*text != found.resolved_toml || (values != without_parallel_keys(restart.setup) &&
                                         values != without_parallel_keys(restart.earlier->setup))) {
      return true;
    }
    warn_of_dropped_layout(path, found, restart, console);
    return false;
  } catch (const InputError&) {
    return true;
  }
}

}  // namespace vlasotile
