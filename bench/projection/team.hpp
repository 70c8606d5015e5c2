#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "bench/projection/workload.hpp"

namespace vlasotile::projection {

/// A rank's threads, each as the time at which it is next free. Thread 0 is the primary one. Cores
/// share nothing in the model, so threads need no actors of their own.
class Team {
 public:
  Team(int threads, double barrier_seconds)
      : free_at_(threads), summed_(threads), barrier_seconds_(barrier_seconds) {}

  [[nodiscard]] int size() const { return static_cast<int>(free_at_.size()); }
  [[nodiscard]] double& free_at(int thread) { return free_at_[thread]; }
  /// The thread that is free soonest; the lowest index breaks a tie.
  [[nodiscard]] int first_free() const;
  void barrier();

  /// `omp for schedule(dynamic)` with its barrier. `seconds(tile, thread)` does one tile.
  void loop(std::span<const TileWork> tiles,
            const std::function<double(const TileWork&, int)>& seconds);

  void note_sums(int thread, const TileWork& tile);
  /// The total width, in columns, of the threads' partial sums. Clears the sums.
  [[nodiscard]] int take_summed_columns();

 private:
  std::vector<double> free_at_;
  std::vector<Interval> summed_;
  double barrier_seconds_;
};

/// Deals out a stage's tiles in the order of the solver's `TileQueues`.
class Queues {
 public:
  Queues(std::span<const TileWork> tiles, int threads);

  /// Null if no tile is ready just now.
  [[nodiscard]] const TileWork* take(int thread,
                                     const std::function<bool(const TileWork&)>& is_ready);
  [[nodiscard]] bool empty() const { return left_ == 0; }

 private:
  /// Each thread's exposed tiles, then its sheltered ones.
  std::vector<std::deque<const TileWork*>> queues_;
  std::size_t left_;
};

}  // namespace vlasotile::projection
