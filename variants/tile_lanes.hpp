#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <vector>

#include "solver/span.hpp"

namespace vlasotile {

/// Deals out a stage's tiles so that each stays with the thread that first touched it. A thread
/// takes from another's lane only when it has nothing of its own to do.
class TileLanes {
 public:
  explicit TileLanes(int threads) : lanes_(threads) {}

  /// No thread may be taking.
  void refill(Stage stage);
  /// For any thread: a tile whose pieces have arrived. Exposed tiles come first, since other ranks
  /// wait for them. Empty if there is none just now.
  [[nodiscard]] std::optional<TileId> take(Stage stage, int thread);
  [[nodiscard]] bool empty() const;

 private:
  /// Its owner takes from the front and others from the back, so that both walk through neighbours.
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

  struct alignas(cache_line_bytes) Lane {
    Queue exposed;
    Queue sheltered;
  };

  std::vector<Lane> lanes_;
};

}  // namespace vlasotile
