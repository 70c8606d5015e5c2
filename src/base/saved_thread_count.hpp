#pragma once

#include <omp.h>

namespace vlasotile {

/// Gives OpenMP back, when it is destroyed, the number of threads that it had when this was made.
class SavedThreadCount {
 public:
  SavedThreadCount() = default;
  SavedThreadCount(const SavedThreadCount&) = delete;
  SavedThreadCount& operator=(const SavedThreadCount&) = delete;
  ~SavedThreadCount() { omp_set_num_threads(threads_); }

  [[nodiscard]] int threads() const { return threads_; }

 private:
  int threads_ = omp_get_max_threads();
};

}  // namespace vlasotile
