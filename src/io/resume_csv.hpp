#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/types.hpp"
#include "io/set_aside.hpp"

namespace vlasotile {

/// What the diagnostics.csv of an earlier run holds.
struct OldRows {
  std::vector<std::string> columns;
  /// The steps of the first row, the last kept row and the last row; -1 if there is none.
  Step first = -1;
  Step last_kept = -1;
  Step last = -1;
  /// The number of old columns that this run does not write. They come last in the new file.
  int extra_columns = 0;
  /// Whether the dropped rows hold anything that this run will not write again.
  bool tail_has_additions = false;
};

/// Creates or replaces the file, with `columns` (the first is the step) and the old rows up to
/// `kept_through`. Sets the old file aside if it holds data that a run to `last_step` will not
/// write again. Throws RunError, and then leaves the file as it was.
[[nodiscard]] OldRows resume_csv(const std::filesystem::path& path,
                                 std::vector<std::string> columns, Step kept_through,
                                 Step last_step, SetAside& aside);

/// Reads the file without changing it, and throws as `resume_csv` would if it is malformed.
[[nodiscard]] OldRows scan_csv(const std::filesystem::path& path, Step kept_through);

}  // namespace vlasotile
