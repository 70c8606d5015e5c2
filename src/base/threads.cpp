#include "base/threads.hpp"

#include <omp.h>

#include "base/floating_point_modes.hpp"
#include "base/interval.hpp"

namespace vlasotile {

SavedThreadCount::SavedThreadCount() : threads_(omp_get_max_threads()) {}
SavedThreadCount::~SavedThreadCount() { omp_set_num_threads(threads_); }

int team_size() {
  if (omp_get_dynamic() != 0) return omp_get_max_threads();
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  ++threads;
  return threads;
}

void parallel_for(int count, int threads, const std::function<void(int item, int thread)>& work) {
#pragma omp parallel num_threads(threads)
  {
    const DefaultFloatingPoint mode;
    const int thread = omp_get_thread_num();
    const Interval items = share_of(thread, count, omp_get_num_threads());
    for (int item = items.lo; item < items.hi; ++item) work(item, thread);
  }
}

}  // namespace vlasotile
