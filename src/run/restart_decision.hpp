#pragma once

#include <optional>
#include <vector>

#include "run/run.hpp"
#include "stepper/states.hpp"

namespace vlasotile {

/// How a run begins, given what its folder holds.
struct RestartDecision {
  /// The case, with what a restart inherits.
  Case setup;
  InitialCondition initial;
  /// The last steps whose old rows are kept.
  Step diagnostics_through = -1;
  Step fields_through = -1;
  /// On the root, the case that wrote the checkpoint, or without one the folder's results.
  struct Earlier {
    Case setup;
    std::string text;
  };
  std::optional<Earlier> earlier;
  bool config_was_edited = false;
  /// The steps of the checkpoints that were passed over.
  std::vector<Step> damaged;
  /// If the folder's run has already got as far as is asked, the step at which it is.
  std::optional<Step> already_at;
};

/// Collective, and changes no file. `results` are those in the folder, as the root has found them.
/// Throws InputError on every rank.
[[nodiscard]] RestartDecision decide_restart(const Case& setup, const RunSettings& settings,
                                             const std::vector<std::filesystem::path>& results,
                                             const Communicator& ranks, Console& console);

}  // namespace vlasotile
