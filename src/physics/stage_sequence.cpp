#include "physics/stage_sequence.hpp"

namespace vlasotile {

StageSequence::StageSequence(const TimeStep& step, const TimeSettings& time)
    : time_(time), cycle_(step.stages), first_stage_(cycle_.front()), closing_(step.closing) {
  cycle_.front() = closing_.followed_by(first_stage_);
}

double StageSequence::start_time(StageIndex stage) const {
  double drifted = 0;
  for (int place = 0; place < place_in_step(stage); ++place) drifted += cycle_[place].time_in_x();
  return time_.at(step_before(stage)) + drifted;
}

}  // namespace vlasotile
