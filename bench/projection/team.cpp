#include "bench/projection/team.hpp"

#include <algorithm>
#include <utility>

#include "base/interval.hpp"

namespace vlasotile::projection {

int Team::first_free() const {
  return static_cast<int>(std::ranges::min_element(free_at_) - free_at_.begin());
}

void Team::barrier() { std::ranges::fill(free_at_, std::ranges::max(free_at_) + barrier_seconds_); }

void Team::loop(std::span<const TileWork> tiles,
                const std::function<double(const TileWork&, int)>& seconds) {
  for (const TileWork& tile : tiles) {
    const int thread = first_free();
    free_at_[thread] += seconds(tile, thread);
  }
  barrier();
}

void Team::note_sums(int thread, const TileWork& tile) {
  summed_[thread] = hull(summed_[thread], tile.columns);
}

int Team::take_summed_columns() {
  int columns = 0;
  for (Interval& summed : summed_) columns += std::exchange(summed, {}).size();
  return columns;
}

Queues::Queues(std::span<const TileWork> tiles, int threads)
    : queues_(2 * threads), left_(tiles.size()) {
  const int count = static_cast<int>(tiles.size());
  for (int tile = 0; tile < count; ++tile) {
    const int owner = holder_of(tile, count, threads);
    queues_[2 * owner + (tiles[tile].exposed ? 0 : 1)].push_back(&tiles[tile]);
  }
}

const TileWork* Queues::take(int thread, const std::function<bool(const TileWork&)>& is_ready) {
  for (std::size_t distance = 0; distance < queues_.size(); ++distance) {
    auto& queue = queues_[(2 * thread + distance) % queues_.size()];
    if (queue.empty()) continue;
    const bool own = distance < 2;
    const TileWork* tile = own ? queue.front() : queue.back();
    if (!is_ready(*tile)) continue;
    own ? queue.pop_front() : queue.pop_back();
    --left_;
    return tile;
  }
  return nullptr;
}

}  // namespace vlasotile::projection
