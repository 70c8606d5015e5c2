#include "run/old_results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "case/limits.hpp"
#include "io/carried_rows.hpp"
#include "io/fields_file.hpp"
#include "io/result_files.hpp"
#include "io/xdmf_index.hpp"
#include "model/columns.hpp"
#include "variants/table.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile {
namespace {

namespace fs = std::filesystem;

class OldResults {
 public:
  OldResults(const fs::path& folder, const Beginning& beginning, Console& console)
      : folder_(folder),
        beginning_(beginning),
        earlier_(beginning.earlier.value().setup),
        step_(beginning.start.saved.value().step),
        console_(console) {
    // A checkpoint that was copied alone into a new folder has lost nothing.
    expects_results_ = std::ranges::any_of(files_of_a_run(folder), [](const fs::path& file) {
      return file.parent_path().filename() != checkpoint_files.subfolder;
    });
  }

  void check_diagnostics() const {
    const fs::path path = folder_ / result_name::diagnostics;
    const Step through = beginning_.diagnostics_through;
    const OldRows rows = survey_rows(path, through);
    const Step due = last_due(earlier_.output.diagnostics, through);
    if ((due == step_ ? rows.last_kept : rows.last) < due) return warn_of_gap(path);
    if (rows.last_kept < 0) return;
    for (const std::string& name : column_names(earlier_)) {
      if (std::ranges::count(rows.columns, name) > 0) continue;
      return console_.warn(fmt::format(
          "{} has lost its column {}, so the rows up to step {} will lack those values; to have "
          "them, put back a copy",
          path.string(), name, step_));
    }
  }

  void check_fields() const {
    const fs::path path = folder_ / result_name::fields;
    const std::vector<double> times = FieldsFile::times_in(path, earlier_);
    const Step due = last_due(earlier_.output.fields, beginning_.fields_through);
    const auto reaches_due = [&](double time) { return time >= earlier_.time.at(due); };
    if (due >= 0 && std::ranges::none_of(times, reaches_due)) warn_of_gap(path);
  }

  void check_snapshots() const {
    std::vector<Step> gone = steps_in_index(folder_);
    std::erase_if(gone, [&](Step step) {
      return step > step_ || is_there(snapshot_files.path(folder_, step));
    });
    const fs::path subfolder = folder_ / snapshot_files.subfolder;
    if (!gone.empty()) {
      console_.warn(fmt::format(
          "{} has lost {} of its snapshots, first {}, and those before step {} are not written "
          "again; to have them listed, put them back",
          subfolder.string(), gone.size(),
          snapshot_files.path(folder_, gone.front()).filename().string(), step_));
    } else if (expects_results_ && earlier_.output.snapshots.interval != Cadence::never &&
               is_there(folder_ / result_name::summary) && !is_there(subfolder) &&
               earlier_.output.snapshots.due(step_, earlier_.time.steps)) {
      warn_of_gap(subfolder);
    }
  }

 private:
  /// The last step up to `through` for which the earlier run wrote an output, or -1.
  [[nodiscard]] Step last_due(Cadence cadence, Step through) const {
    if (cadence.interval == Cadence::never || !expects_results_) return -1;
    if (through == step_ && cadence.due(step_, earlier_.time.steps)) return step_;
    return through / cadence.interval * cadence.interval;
  }

  void warn_of_gap(const fs::path& path) const {
    console_.warn(
        fmt::format("{} {}, so the results will have a gap before step {}; to fill that, put back "
                    "a copy",
                    path.string(), is_there(path) ? "has lost rows" : "is missing", step_));
  }

  const fs::path& folder_;
  const Beginning& beginning_;
  const Case& earlier_;
  Step step_;
  Console& console_;
  bool expects_results_ = false;
};

}  // namespace

void check_old_results(const fs::path& folder, const Beginning& beginning, Console& console) {
  try {
    const OldResults results(folder, beginning, console);
    results.check_diagnostics();
    results.check_fields();
    results.check_snapshots();
  } catch (const RunError& error) {
    // With nothing left to do, nothing stands in the way.
    if (beginning.already_at) return console.warn(error.what());
    throw InputError(error.what());
  }
}

bool config_was_edited(const fs::path& folder, const Beginning& beginning,
                       bool ended_at_checkpoint) {
  const fs::path path = folder / result_name::config;
  const std::optional<std::string> text = read_start_of(path, 2 * case_limits::file_bytes);
  if (!text || *text == beginning.setup.resolved_toml || *text == beginning.earlier.value().text) {
    return false;
  }
  if (ended_at_checkpoint) return true;
  // A later submission may have written it, with other settings, and died.
  try {
    return *text != parse_case(*text, path, {}, variant_presets()).resolved_toml;
  } catch (const InputError&) {
    return true;
  }
}

}  // namespace vlasotile
