#pragma once

#include <filesystem>
#include <span>

#include "run/restart_decision.hpp"

namespace vlasotile {

/// Reads the `files` that a restart goes on with, or finds finished, on one rank, and changes
/// nothing. Warns of what has gone from them. Throws InputError if they cannot be gone on with.
void check_old_results(const std::filesystem::path& folder,
                       std::span<const std::filesystem::path> files, const RestartDecision& restart,
                       Console& console);

/// Whether config.toml holds more than a run has written there. `ended_at_checkpoint` says that the
/// last submission is the one that wrote the checkpoint. Otherwise other values of [parallel] may
/// be a later submission's, and are only named in a warning.
[[nodiscard]] bool config_was_edited(const std::filesystem::path& folder,
                                     const RestartDecision& restart, bool ended_at_checkpoint,
                                     Console& console);

}  // namespace vlasotile
