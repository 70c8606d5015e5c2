#pragma once

#include <omp.h>

namespace vlasotile {

/// Restores OpenMP's number of threads at the end of the scope.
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
