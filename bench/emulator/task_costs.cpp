// Charges a thread for each task that it creates, through OpenMP's tool interface.
#include <omp.h>

#include "bench/emulator/costs.hpp"

#if defined(KMP_VERSION_MAJOR) && __has_include(<omp-tools.h>)
#include <omp-tools.h>

namespace vlasotile::bench {
namespace {

bool is_told_of_tasks = false;

void on_new_task(ompt_data_t*, const ompt_frame_t*, ompt_data_t*, int flags, int, const void*) {
  if ((flags & ompt_task_explicit) != 0) spend(costs().seconds_per_task);
}

void on_dependences(ompt_data_t*, const ompt_dependence_t*, int count) {
  spend(count * costs().seconds_per_dependence);
}

int register_callbacks(ompt_function_lookup_t lookup, int, ompt_data_t*) {
  const auto set = reinterpret_cast<ompt_set_callback_t>(lookup("ompt_set_callback"));
  const auto is_set = [&](ompt_callbacks_t event, auto callback) {
    return set(event, reinterpret_cast<ompt_callback_t>(callback)) == ompt_set_always;
  };
  is_told_of_tasks = is_set(ompt_callback_task_create, on_new_task) &&
                     is_set(ompt_callback_dependences, on_dependences);
  return 1;
}

}  // namespace

bool can_charge_for_tasks() {
  // Any call to the runtime starts it, and with it the tool.
  (void)omp_get_max_threads();
  return is_told_of_tasks;
}

}  // namespace vlasotile::bench

/// The runtime looks for this function as it starts.
extern "C" ompt_start_tool_result_t* ompt_start_tool(unsigned int, const char*) {
  static ompt_start_tool_result_t tool{
      vlasotile::bench::register_callbacks, [](ompt_data_t*) {}, {}};
  return &tool;
}

#else

bool vlasotile::bench::can_charge_for_tasks() { return false; }

#endif
