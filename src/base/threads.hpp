#pragma once

#include <functional>

namespace vlasotile {

/// The threads that OpenMP gives a parallel region, which may be fewer than it was asked for. Under
/// OMP_DYNAMIC, the most that it may give.
[[nodiscard]] int team_size();

/// Calls work(item, thread) for each item below `count`, for the work done between spans. Thread t
/// takes share_of(t, count, threads), so memory first touched here stays near a variant that shares
/// out tiles the same way. `work` must not throw.
void parallel_for(int count, int threads, const std::function<void(int item, int thread)>& work);

/// Restores OpenMP's number of threads at the end of the scope.
class SavedThreadCount {
 public:
  SavedThreadCount();
  SavedThreadCount(const SavedThreadCount&) = delete;
  SavedThreadCount& operator=(const SavedThreadCount&) = delete;
  ~SavedThreadCount();

  [[nodiscard]] int threads() const { return threads_; }

 private:
  int threads_;
};

}  // namespace vlasotile
