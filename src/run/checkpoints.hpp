#pragma once

#include <chrono>
#include <cstdint>
#include <set>

#include "run/recorder.hpp"
#include "run/run.hpp"
#include "stepper/stepper.hpp"

namespace vlasotile {

/// Decides when a run saves itself or stops, and keeps its newest checkpoints.
class Checkpoints {
 public:
  enum class Need : std::uint8_t { none, save, stop };

  /// Collective. `saved` is the step of the checkpoint that the run began from.
  Checkpoints(const Case& setup, const RunSettings& settings, std::optional<Step> saved,
              const Communicator& ranks);

  /// What this rank's clock and `wants_stop` call for.
  [[nodiscard]] Need own_need() const;
  /// Collective. The most that any rank, or the step, calls for.
  [[nodiscard]] Need agreed_need(Step step) const;
  /// The next step after `step` that gets one whatever the time, or the run's last.
  [[nodiscard]] Step next_after(Step step) const;

  /// Collective. Does nothing if they are not enabled. Throws RunError on every rank, also if
  /// `recorder` has lost its folder.
  void save(const Stepper& stepper, const Recorder& recorder);

 private:
  using Clock = std::chrono::steady_clock;

  const Case& setup_;
  const RunSettings& settings_;
  const Communicator& ranks_;
  Cadence by_step_;
  std::optional<Step> saved_;
  /// On the root rank, the steps of those in the folder.
  std::set<Step> kept_;
  Clock::time_point saved_at_ = Clock::now();
};

}  // namespace vlasotile
