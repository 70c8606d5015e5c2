#pragma once

#include <optional>
#include <vector>

#include "run/run.hpp"
#include "stepper/states.hpp"

namespace vlasotile {

/// Whether a run starts anew, resumes from a checkpoint or has nothing to do, and with what state.
struct RestartDecision {
  /// The case, with a checkpoint's tile height and only the trace steps still to come.
  Case setup;
  InitialCondition initial;
  /// Old rows of diagnostics.csv and fields.h5 are kept up to these steps; -1 keeps none.
  Step diagnostics_through = -1;
  Step fields_through = -1;
  /// The case that wrote the checkpoint or, if there is none, the folder's results. Only the root
  /// rank is sure to have it.
  struct Earlier {
    Case setup;
    std::string text;
  };
  std::optional<Earlier> earlier;
  bool config_was_edited = false;
  /// The steps of the damaged checkpoints that were skipped.
  std::vector<Step> damaged;
  /// Set if there is nothing to do: the step that the folder's run has already reached.
  std::optional<Step> already_at;
};

/// Collective, and changes no file. `results` lists the folder's result files on the root rank.
/// Throws InputError on every rank.
[[nodiscard]] RestartDecision decide_restart(const Case& setup, const RunSettings& settings,
                                             const std::vector<std::filesystem::path>& results,
                                             const Communicator& ranks, Console& console);

}  // namespace vlasotile
