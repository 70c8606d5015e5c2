#pragma once

#include <array>
#include <filesystem>
#include <string_view>
#include <vector>

#include "base/types.hpp"

// The names of a run's files.

namespace vlasotile {

namespace result_name {
inline constexpr std::string_view config = "config.toml";
inline constexpr std::string_view diagnostics = "diagnostics.csv";
inline constexpr std::string_view fields = "fields.h5";
inline constexpr std::string_view snapshot_index = "snapshots/index.xmf";
inline constexpr std::string_view summary = "summary.json";
inline constexpr std::string_view trace = "trace.json";
/// The pictures that scripts/plot writes into the folder.
inline constexpr std::array pictures{"overview.png", "trace.png", "animation.gif",
                                     "change.png",   "field.png", "comparison.png",
                                     "fit.png"};
}  // namespace result_name

/// A series of files in one subfolder, numbered by step.
struct StepFiles {
  std::string_view subfolder;
  std::string_view prefix;

  [[nodiscard]] std::filesystem::path path(const std::filesystem::path& folder, Step step) const;
  /// The steps that have a file, ascending. Throws std::filesystem::filesystem_error.
  [[nodiscard]] std::vector<Step> steps_in(const std::filesystem::path& folder) const;
};

/// snapshots/data_000400.h5
inline constexpr StepFiles snapshot_files{"snapshots", "data_"};
/// checkpoints/checkpoint_000400.h5
inline constexpr StepFiles checkpoint_files{"checkpoints", "checkpoint_"};
/// Appended to the name of a damaged checkpoint that a restart has skipped.
inline constexpr std::string_view damaged_extension = ".damaged";

/// The results under `folder` and their temporaries, in a safe order for removal: the summary and
/// the checkpoints first and config.toml last, so that a kill midway leaves nothing that could be
/// restarted wrongly. Throws std::filesystem::filesystem_error.
[[nodiscard]] std::vector<std::filesystem::path> files_of_a_run(
    const std::filesystem::path& folder);

[[nodiscard]] bool is_temporary(const std::filesystem::path& file);

}  // namespace vlasotile
