#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "comm/communicator.hpp"
#include "stepper/states.hpp"

namespace vlasotile {

/// The newest that this release reads, and the one that it writes. docs/restart.md has the layout.
inline constexpr int checkpoint_format = 1;

/// Collective. The file appears whole or not at all, and only after its f has been read back.
/// Throws RunError on every rank.
void write_checkpoint(const std::filesystem::path& path, const Case& setup,
                      const Checkpoint& checkpoint, const Communicator& ranks);

struct StoredRun {
  /// The case that wrote it, as config.toml.
  std::string case_text;
  InitialCondition initial;
};

/// Collective. Empty if the file is damaged. Throws InputError on every rank if it is of a newer
/// format, or may not be read.
[[nodiscard]] std::optional<StoredRun> open_checkpoint(const std::filesystem::path& path,
                                                       const Communicator& ranks);

}  // namespace vlasotile
