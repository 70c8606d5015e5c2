#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "case/case.hpp"
#include "io/set_aside.hpp"

namespace vlasotile {

/// What the diagnostics.csv of an earlier run holds.
struct OldRows {
  std::vector<std::string> columns;
  /// The steps of the first row, of the last that is kept, and of the last of all.
  Step first = -1;
  Step last_kept = -1;
  Step last = -1;
  /// Those of the old columns that are not written now. They come last.
  int extra_columns = 0;
  /// Whether what follows the kept rows holds anything that this run will not write again.
  bool tail_has_additions = false;
};

/// Replaces the file, if there is one, with one that has `columns` and the old rows up to a step.
/// The first column is the step. The old file is set aside if it holds more than a run to
/// `last_step` gives back. Throws RunError, and then leaves the file as it was.
[[nodiscard]] OldRows resume_csv(const std::filesystem::path& path,
                                 std::vector<std::string> columns, Step kept_through,
                                 Step last_step, SetAside& aside);

/// Changes nothing, and throws what `resume_csv` would for a file that it cannot read.
[[nodiscard]] OldRows scan_csv(const std::filesystem::path& path, Step kept_through);

}  // namespace vlasotile
