#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <vector>

#include "solver/span.hpp"

namespace vlasotile {

/// Deals out a stage's tiles so that each stays with the thread that first touched it. Each thread
/// has its own queues, and steals from another thread only when none of its own tiles is ready.
class TileQueues {
 public:
  explicit TileQueues(int threads) : queues_(threads) {}

  /// Fills one thread's queues for a stage. No thread may be in `take` meanwhile.
  void refill(Stage stage, int thread);
  /// Any thread may call it. Returns a tile whose pieces have arrived. Exposed tiles come first,
  /// since other ranks wait for them. Empty if there is none just now.
  [[nodiscard]] std::optional<TileId> take(Stage stage, int thread);
  [[nodiscard]] bool empty() const;

 private:
  /// The owner takes tiles from the front and other threads from the back, so each gets neighbours.
  class Queue {
   public:
    void refill(std::span<const TileId> ascending, Interval share);
    template <typename IsReady>
    [[nodiscard]] std::optional<TileId> take(bool from_front, IsReady is_ready);
    [[nodiscard]] bool empty() const;

   private:
    struct alignas(8) Places {
      int front = 0;
      int end = 0;
    };

    const TileId* tiles_ = nullptr;
    std::atomic<Places> left_;
  };

  struct alignas(cache_line_bytes) ThreadQueues {
    Queue exposed;
    Queue sheltered;
  };

  std::vector<ThreadQueues> queues_;
};

}  // namespace vlasotile
