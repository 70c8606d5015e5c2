#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "base/types.hpp"

namespace vlasotile {

/// Which of a stage's enclave tiles are started and finished, and a queue of held-back tiles.
/// All threads may use it at once, except in `reset`.
class EnclaveTiles {
 public:
  explicit EnclaveTiles(int tiles) : states_(tiles) { queue_.reserve(tiles); }

  void reset() {
    for (std::atomic<State>& state : states_)
      state.store(State::waiting, std::memory_order_relaxed);
    queue_.clear();
    taken_ = 0;
  }

  /// True for the first caller alone, who must then `finish` the tile.
  [[nodiscard]] bool claim(TileId tile) {
    State expected = State::waiting;
    return states_[tile].compare_exchange_strong(expected, State::started);
  }
  void finish(TileId tile) { states_[tile] = State::finished; }
  [[nodiscard]] bool is_finished(TileId tile) const { return states_[tile] == State::finished; }

  void hold_back(TileId tile) {
    const std::scoped_lock lock(queue_turn_);
    queue_.push_back(tile);
  }
  /// The tile that has been held longest.
  [[nodiscard]] std::optional<TileId> take_held() {
    const std::scoped_lock lock(queue_turn_);
    return taken_ < queue_.size() ? std::optional(queue_[taken_++]) : std::nullopt;
  }

 private:
  enum class State : std::uint8_t { waiting, started, finished };

  std::vector<std::atomic<State>> states_;
  std::mutex queue_turn_;
  std::vector<TileId> queue_;
  std::size_t taken_ = 0;
};

}  // namespace vlasotile
