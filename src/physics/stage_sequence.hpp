#pragma once

#include <vector>

#include "physics/methods.hpp"

namespace vlasotile {

/// The stages of a whole run: a time step repeated, with each step's closing operators merged into
/// the first stage of the next.
class StageSequence {
 public:
  StageSequence(const TimeStep& step, const TimeSettings& time)
      : time_(time), cycle_(step.stages), first_stage_(cycle_.front()), closing_(step.closing) {
    cycle_.front() = closing_.followed_by(first_stage_);
  }

  [[nodiscard]] int per_step() const { return static_cast<int>(cycle_.size()); }
  [[nodiscard]] StageIndex first_of(Step step) const { return step * per_step(); }
  /// The last whole step before the stage.
  [[nodiscard]] Step step_before(StageIndex stage) const { return stage / per_step(); }
  [[nodiscard]] int place_in_step(StageIndex stage) const {
    return static_cast<int>(stage % per_step());
  }

  /// The operators of each place in a step, from the second step on.
  [[nodiscard]] const std::vector<OperatorList>& cycle() const { return cycle_; }
  /// Stage 0 follows no step, and so begins with no closing operators.
  [[nodiscard]] const OperatorList& operators_of(StageIndex stage) const {
    return stage == 0 ? first_stage_ : cycle_[place_in_step(stage)];
  }
  [[nodiscard]] const OperatorList& closing() const { return closing_; }
  /// The operators that the stored f still lacks at a whole step.
  [[nodiscard]] const OperatorList& owed_at(Step step) const {
    return step == 0 ? none_ : closing_;
  }
  /// The time to which the drifts have carried f when the stage begins.
  [[nodiscard]] double start_time(StageIndex stage) const {
    double drifted = 0;
    for (int place = 0; place < place_in_step(stage); ++place) drifted += cycle_[place].time_in_x();
    return time_.at(step_before(stage)) + drifted;
  }

 private:
  TimeSettings time_;
  std::vector<OperatorList> cycle_;
  OperatorList first_stage_;
  OperatorList closing_;
  OperatorList none_;
};

}  // namespace vlasotile
