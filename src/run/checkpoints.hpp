#pragma once

#include <chrono>
#include <cstdint>
#include <set>

#include "run/recorder.hpp"
#include "run/run.hpp"
#include "stepper/stepper.hpp"

namespace vlasotile {

/// Decides when a run writes a checkpoint or stops, and removes all but the newest checkpoints.
class Checkpoints {
 public:
  enum class Need : std::uint8_t { none, save, stop };

  /// Collective. `saved` is the step of the checkpoint that the run began from.
  Checkpoints(const Case& setup, const RunSettings& settings, std::optional<Step> saved,
              const Communicator& ranks);

  /// The need according to this rank's wall clock and `wants_stop`.
  [[nodiscard]] Need own_need() const;
  /// Collective. The strongest need of any rank; at least `save` if `every_steps` is due.
  [[nodiscard]] Need agreed_need(Step step) const;
  /// The next step at which `every_steps` calls for a checkpoint, or the run's last step.
  [[nodiscard]] Step next_after(Step step) const;

  /// Collective. Does nothing if checkpoints are disabled or this step is already saved. Throws
  /// RunError on every rank, also if the output folder has been moved or removed. Only the root
  /// rank needs `watched`.
  void save(const Stepper& stepper, const Recorder& recorder, const WatchRecord& watched);

 private:
  using Clock = std::chrono::steady_clock;

  const Case& setup_;
  const RunSettings& settings_;
  const Communicator& ranks_;
  Cadence by_step_;
  std::optional<Step> saved_;
  /// On the root rank, the steps of the checkpoints in the folder.
  std::set<Step> kept_;
  Clock::time_point saved_at_ = Clock::now();
};

}  // namespace vlasotile
