#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "comm/communicator.hpp"
#include "stepper/states.hpp"

namespace vlasotile {

/// The format that this release writes, and the newest that it reads. See docs/restart.md.
inline constexpr int checkpoint_format = 1;

/// Collective. The file appears whole or not at all, and only after its f has been read back.
/// Throws RunError on every rank.
void write_checkpoint(const std::filesystem::path& path, const Case& setup,
                      const Checkpoint& checkpoint, const Communicator& ranks);

struct StoredRun {
  /// The config.toml of the run that wrote the checkpoint.
  std::string case_text;
  InitialCondition initial;
};

/// Collective. Empty if the file is damaged. Throws InputError on every rank if the file has a
/// newer format or cannot be read.
[[nodiscard]] std::optional<StoredRun> open_checkpoint(const std::filesystem::path& path,
                                                       const Communicator& ranks);

}  // namespace vlasotile
