#pragma once

#include <array>

#include "base/timeline.hpp"
#include "kernels/kernels.hpp"

namespace vlasotile {

/// Finds the fastest `MemoryAccess` by timing each for a few stages, at the start and then at
/// growing intervals. The answer depends on the processor, its caches and how many cores share the
/// memory. All ranks try the same access at once, so that each is timed under the other ranks'
/// traffic.
class MemoryAccessTuner {
 public:
  explicit MemoryAccessTuner(double points_per_thread);

  /// The access for the next stage. `advecting` is the time that all earlier stages spent in the
  /// kernels; while it stays the same, so does the answer.
  [[nodiscard]] MemoryAccess next_access(Nanoseconds advecting);

 private:
  int candidates_;
  /// The stages from one trial to the next, and the position of the present stage among them.
  int period_ = 64;
  int place_ = 0;
  Nanoseconds advecting_before_ = 0;
  /// For each access, its shortest stage in the last trial, since noise only adds time.
  std::array<Nanoseconds, access_count> shortest_{};
  MemoryAccess access_;
};

}  // namespace vlasotile
