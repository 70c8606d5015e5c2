#include "solver/memory_access_tuner.hpp"

#include <algorithm>
#include <utility>

namespace vlasotile {
namespace {

constexpr std::array order{MemoryAccess::streamed, MemoryAccess::prefetched,
                           MemoryAccess::resident};
constexpr int stages_each = 3;
constexpr int longest_period = 1024;
/// Two copies of this many are 32 MB, more than a core has of cache.
constexpr double most_resident_points = 1 << 21;

}  // namespace

MemoryAccessTuner::MemoryAccessTuner(double points_per_thread)
    : candidates_(points_per_thread <= most_resident_points ? access_count : access_count - 1),
      access_(order.front()) {}

MemoryAccess MemoryAccessTuner::next_access(Nanoseconds advecting) {
  const Nanoseconds length = advecting - std::exchange(advecting_before_, advecting);
  if (length == 0) return access_;
  // The first stage of each finds the caches as the one before left them, and does not count.
  if (const int tried = place_ / stages_each; tried < candidates_ && place_ % stages_each > 0) {
    shortest_[tried] = place_ % stages_each == 1 ? length : std::min(shortest_[tried], length);
  }
  if (++place_ == period_) {
    place_ = 0;
    period_ = std::min(2 * period_, longest_period);
  }
  const auto fastest =
      std::min_element(shortest_.begin(), shortest_.begin() + candidates_) - shortest_.begin();
  access_ = order[place_ < candidates_ * stages_each ? place_ / stages_each : fastest];
  return access_;
}

}  // namespace vlasotile
