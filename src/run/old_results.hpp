#pragma once

#include <filesystem>

#include "run/beginning.hpp"

namespace vlasotile {

/// Reads the results that a restart goes on with, or finds finished, on one rank, and changes
/// nothing. Warns of what has gone from them. Throws InputError if they cannot be gone on with.
void check_old_results(const std::filesystem::path& folder, const Beginning& beginning,
                       Console& console);

/// Whether config.toml holds more than a run has written there. `ended_at_checkpoint` says that the
/// last submission is the one that wrote the checkpoint.
[[nodiscard]] bool config_was_edited(const std::filesystem::path& folder,
                                     const Beginning& beginning, bool ended_at_checkpoint);

}  // namespace vlasotile
