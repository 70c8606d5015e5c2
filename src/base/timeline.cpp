#include "base/timeline.hpp"

#include <omp.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace vlasotile {
namespace {

struct ActivityInfo {
  std::string_view name;
  Phase phase;
};

constexpr std::array<ActivityInfo, activity_count> activities{{
    {"advect", Phase::advection},
    {"interior", Phase::advection},
    {"border", Phase::advection},
    {"pack", Phase::packing},
    {"copy", Phase::packing},
    {"post_receives", Phase::ghost_wait},
    {"send", Phase::ghost_wait},
    {"poll", Phase::ghost_wait},
    {"wait_receives", Phase::ghost_wait},
    {"wait_sends", Phase::ghost_wait},
    {"merge_sums", Phase::reduction},
    {"reduce", Phase::reduction},
    {"share_charge", Phase::reduction},
    {"evaluate_drive", Phase::field_solve},
    {"find_charge", Phase::field_solve},
    {"solve_field", Phase::field_solve},
    {"prepare_advection", Phase::field_solve},
    {"diagnostics", Phase::diagnostics},
    // What a traversal does besides the verbs within it is to wait.
    {"first_traversal", Phase::idle},
    {"second_traversal", Phase::idle},
    {"submit", Phase::submission},
}};

constexpr std::array<std::string_view, phase_count> phase_names{
    "advection",   "packing",     "ghost_wait", "reduction",
    "field_solve", "diagnostics", "submission", "idle"};

ShareLedger::Work work_in(Activity activity, Delays delays) {
  const bool delays_team = delays == Delays::team;
  switch (phase_of(activity)) {
    case Phase::advection:
    case Phase::packing:
      return {Share::compute};
    case Phase::ghost_wait:
      return {Share::halo_wait, delays_team};
    case Phase::reduction:
      return {Share::reduction, delays_team};
    case Phase::field_solve:
      return {Share::field_solve, delays_team};
    case Phase::diagnostics:
      return {Share::other, delays_team};
    case Phase::submission:
      return {Share::submission, delays_team};
    case Phase::idle:
      break;
  }
  return {};
}

}  // namespace

std::string_view name_of(Activity activity) { return activities[static_cast<int>(activity)].name; }
std::string_view name_of(Phase phase) { return phase_names[static_cast<int>(phase)]; }
Phase phase_of(Activity activity) { return activities[static_cast<int>(activity)].phase; }

Timeline::Scope::Scope(Timeline& timeline, Activity activity, StageIndex stage, int tile,
                       Delays delays)
    : timeline_(timeline),
      thread_(omp_get_thread_num()),
      outer_work_(timeline.ledger_.work_of(thread_)),
      outer_nested_(std::exchange(timeline.threads_[thread_].nested, 0)),
      event_{timeline.ledger_.switch_to(thread_, work_in(activity, delays)), 0, stage, tile,
             activity} {
  Thread& thread = timeline.threads_[thread_];
  ++thread.open_scopes;
  if (stage > thread.latest_stage) {
    thread.latest_stage = stage;
    add_present_processor(thread.processors);
  }
  traced_ = timeline.tracing_.load(std::memory_order_relaxed);
  if (timeline.observer_) timeline.observer_(event_, false);
}

Timeline::Scope::~Scope() {
  if (timeline_.observer_) timeline_.observer_(event_, true);
  event_.end = timeline_.ledger_.switch_to(thread_, outer_work_);
  const Nanoseconds length = event_.end - event_.begin;
  Thread& thread = timeline_.threads_[thread_];
  --thread.open_scopes;
  thread.spent[static_cast<int>(event_.activity)] += length - thread.nested;
  thread.nested = outer_nested_ + length;
  if (traced_) thread.events.push_back(event_);
}

void Timeline::trace_message(StageIndex stage, MessageEvent message) {
  message.thread = omp_get_thread_num();
  Thread& thread = threads_[message.thread];
  // A viewer ties each end of a message to the event around it.
  std::optional<Scope> around;
  if (thread.open_scopes == 0) {
    around.emplace(*this, message.is_send ? Activity::send : Activity::poll, stage,
                   TraceEvent::no_tile, Delays::own_thread);
  }
  message.stage = stage;
  message.time = clock_now();
  thread.messages.push_back(message);
}

StageIndex Timeline::latest_end_of_span(StageIndex first, StageIndex rounds) const {
  const StageIndex end = first + rounds;
  const StageIndex before_trace = first_traced_ - 1;
  return first < before_trace && before_trace < end && end <= end_of_traced_ ? before_trace : end;
}

void Timeline::plan_trace(StageIndex first, StageIndex end, int tiles) {
  first_traced_ = first;
  end_of_traced_ = end;
  const auto events = static_cast<std::size_t>(events_per_stage(tiles)) * (end - first);
  for (Thread& thread : threads_) {
    // Any thread may do all the work, but only an even share is paged in beforehand.
    thread.events.reserve(events);
    thread.events.resize(events / threads_.size());
    thread.events.clear();
  }
}

Nanoseconds Timeline::spent_in(Activity activity) const {
  Nanoseconds spent = 0;
  for (const Thread& thread : threads_) spent += thread.spent[static_cast<int>(activity)];
  return spent;
}

Nanoseconds Timeline::spent_in(Phase phase) const {
  Nanoseconds spent = 0;
  for (int activity = 0; activity < activity_count; ++activity) {
    if (activities[activity].phase == phase) spent += spent_in(static_cast<Activity>(activity));
  }
  return spent;
}

Nanoseconds Timeline::spent_by(int thread) const {
  return std::reduce(threads_[thread].spent.begin(), threads_[thread].spent.end());
}

std::array<double, phase_count> Timeline::phase_seconds(double loop_seconds) const {
  std::array<double, phase_count> seconds{};
  for (int phase = 0; phase < phase_count; ++phase) {
    seconds[phase] = seconds_of(spent_in(static_cast<Phase>(phase))) / threads();
  }
  seconds.back() = std::max(0.0, loop_seconds - std::reduce(seconds.begin(), seconds.end() - 1));
  return seconds;
}

}  // namespace vlasotile
