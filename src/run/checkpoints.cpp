#include "run/checkpoints.hpp"

#include "io/checkpoint_file.hpp"
#include "io/file.hpp"
#include "io/result_files.hpp"

namespace vlasotile {

Checkpoints::Checkpoints(const Case& setup, const RunSettings& settings, std::optional<Step> saved,
                         const Communicator& ranks)
    : setup_(setup),
      settings_(settings),
      ranks_(ranks),
      by_step_{setup.checkpoint.enabled ? setup.checkpoint.every_steps : Cadence::never},
      saved_(saved) {
  ranks.on_root([&] {
    for (const Step step : checkpoint_files.steps_in(settings.folder)) kept_.insert(step);
  });
}

Checkpoints::Need Checkpoints::own_need() const {
  if (settings_.wants_stop && settings_.wants_stop()) return Need::stop;
  const CheckpointSettings& wanted = setup_.checkpoint;
  if (!wanted.enabled) return Need::none;
  const auto has_passed = [now = Clock::now()](double minutes, Clock::time_point since) {
    return minutes > 0 && std::chrono::duration<double>(now - since).count() >= 60 * minutes;
  };
  if (has_passed(wanted.stop_after_minutes, settings_.started)) return Need::stop;
  return has_passed(wanted.every_minutes, saved_at_) ? Need::save : Need::none;
}

Checkpoints::Need Checkpoints::agreed_need(Step step) const {
  const auto need = static_cast<Need>(ranks_.max(static_cast<int>(own_need())));
  const bool due = step > 0 && by_step_.due(step, setup_.time.steps);
  return need == Need::none && due ? Need::save : need;
}

Step Checkpoints::next_after(Step step) const {
  return by_step_.next_after(step, setup_.time.steps);
}

void Checkpoints::save(const Stepper& stepper, const Recorder& recorder,
                       const WatchRecord& watched) {
  if (!setup_.checkpoint.enabled || saved_ == stepper.step()) return;
  const std::filesystem::path& folder = settings_.folder;
  Checkpoint checkpoint = stepper.checkpoint();
  checkpoint.state.watched = watched;
  recorder.require_own_folder();
  write_checkpoint(checkpoint_files.path(folder, stepper.step()), setup_, checkpoint, ranks_);
  recorder.in_own_folder([&] {
    kept_.insert(stepper.step());
    for (; std::ssize(kept_) > setup_.checkpoint.keep; kept_.erase(kept_.begin())) {
      remove_file(checkpoint_files.path(folder, *kept_.begin()));
    }
  });
  saved_ = stepper.step();
  saved_at_ = Clock::now();
}

}  // namespace vlasotile
