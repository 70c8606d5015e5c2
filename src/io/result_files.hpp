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
/// Pictures that scripts/plot writes into the folder, and that are known by their name alone.
inline constexpr std::array pictures{"overview.png", "trace.png", "animation.gif",
                                     "change.png",   "field.png", "comparison.png",
                                     "fit.png"};
/// The stems and formats of its other pictures. A user may well give such a name to a figure of
/// their own, so these count as results only if their metadata hold `picture_mark`.
inline constexpr std::array picture_stems{"overview",   "trace", "change",      "field",
                                          "comparison", "fit",   "phase-space", "mean-f",
                                          "profiles",   "modes"};
inline constexpr std::array picture_formats{".png", ".pdf", ".svg"};
inline constexpr std::string_view picture_mark = "drawn by vlasotile-plot";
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
