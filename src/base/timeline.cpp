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

}  // namespace

std::string_view name_of(Activity activity) { return activities[static_cast<int>(activity)].name; }
std::string_view name_of(Phase phase) { return phase_names[static_cast<int>(phase)]; }
Phase phase_of(Activity activity) { return activities[static_cast<int>(activity)].phase; }

Timeline::Scope::Scope(Timeline& timeline, Activity activity, StageIndex stage, int tile)
    : observer_(timeline.observer_),
      thread_(timeline.threads_[omp_get_thread_num()]),
      outer_nested_(std::exchange(thread_.nested, 0)),
      event_{clock_now(), 0, stage, tile, activity} {
  traced_ = timeline.tracing_.load(std::memory_order_relaxed);
  if (observer_) observer_(event_, false);
}

Timeline::Scope::~Scope() {
  if (observer_) observer_(event_, true);
  event_.end = clock_now();
  const Nanoseconds length = event_.end - event_.begin;
  thread_.spent[static_cast<int>(event_.activity)] += length - thread_.nested;
  thread_.nested = outer_nested_ + length;
  if (traced_) thread_.events.push_back(event_);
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

std::array<double, phase_count> Timeline::phase_seconds(double loop_seconds) const {
  std::array<double, phase_count> seconds{};
  for (int phase = 0; phase < phase_count; ++phase) {
    seconds[phase] = 1e-9 * static_cast<double>(spent_in(static_cast<Phase>(phase))) / threads();
  }
  seconds.back() = std::max(0.0, loop_seconds - std::reduce(seconds.begin(), seconds.end() - 1));
  return seconds;
}

}  // namespace vlasotile
