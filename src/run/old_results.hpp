#pragma once

#include <filesystem>
#include <span>

#include "run/restart_decision.hpp"

namespace vlasotile {

/// Checks the result `files` that a restart would continue, on one rank and changing nothing. Warns
/// of missing rows and snapshots. Throws InputError if the files cannot be continued.
void check_old_results(const std::filesystem::path& folder,
                       std::span<const std::filesystem::path> files, const RestartDecision& restart,
                       Console& console);

/// Whether a user has edited config.toml. `ended_at_checkpoint` says that the last submission wrote
/// the checkpoint. If not, different [parallel] values may come from a later submission that died,
/// so they only cause a warning.
[[nodiscard]] bool config_was_edited(const std::filesystem::path& folder,
                                     const RestartDecision& restart, bool ended_at_checkpoint,
                                     Console& console);

}  // namespace vlasotile
