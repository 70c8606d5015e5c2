#include "variants/tile_queues.hpp"

#include <algorithm>

#include "base/interval.hpp"

namespace vlasotile {

void TileQueues::Queue::refill(std::span<const TileId> ascending, Interval share) {
  const auto place_of = [&](TileId tile) {
    return static_cast<int>(std::ranges::lower_bound(ascending, tile) - ascending.begin());
  };
  tiles_ = ascending.data();
  left_.store({place_of(share.lo), place_of(share.hi)}, std::memory_order_relaxed);
}

template <typename IsReady>
std::optional<TileId> TileQueues::Queue::take(bool from_front, IsReady is_ready) {
  Places left = left_.load(std::memory_order_relaxed);
  while (left.front < left.end) {
    const TileId tile = tiles_[from_front ? left.front : left.end - 1];
    if (!is_ready(tile)) break;
    const Places rest =
        from_front ? Places{left.front + 1, left.end} : Places{left.front, left.end - 1};
    if (left_.compare_exchange_weak(left, rest, std::memory_order_relaxed)) return tile;
  }
  return std::nullopt;
}

bool TileQueues::Queue::empty() const {
  const Places left = left_.load(std::memory_order_relaxed);
  return left.front >= left.end;
}

void TileQueues::refill(Stage stage, int thread) {
  const TileGroups& groups = stage.groups();
  const Interval share =
      share_of(thread, static_cast<int>(groups.all.size()), static_cast<int>(queues_.size()));
  queues_[thread].exposed.refill(groups.exposed, share);
  queues_[thread].sheltered.refill(groups.sheltered, share);
}

std::optional<TileId> TileQueues::take(Stage stage, int thread) {
  const auto has_its_pieces = [&](TileId tile) { return stage.pieces_arrived(tile); };
  const auto needs_none = [](TileId) { return true; };
  for (std::size_t distance = 0; distance < queues_.size(); ++distance) {
    ThreadQueues& of_thread = queues_[(thread + distance) % queues_.size()];
    const bool own = distance == 0;
    if (const auto tile = of_thread.exposed.take(own, has_its_pieces)) return tile;
    if (const auto tile = of_thread.sheltered.take(own, needs_none)) return tile;
  }
  return std::nullopt;
}

bool TileQueues::empty() const {
  return std::ranges::all_of(queues_, [](const ThreadQueues& of_thread) {
    return of_thread.exposed.empty() && of_thread.sheltered.empty();
  });
}

}  // namespace vlasotile
