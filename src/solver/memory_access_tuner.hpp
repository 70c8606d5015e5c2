#pragma once

#include <array>

#include "base/timeline.hpp"
#include "kernels/kernels.hpp"

namespace vlasotile {

/// Finds the fastest `MemoryAccess` by trying each for a few stages, at the start and then ever
/// more seldom. It depends on the processor, on what fits its caches and on how many cores share
/// the memory; all ranks try the same one at once, so that each sees the others' traffic.
class MemoryAccessTuner {
 public:
  explicit MemoryAccessTuner(double points_per_thread);

  /// The access for the next stage. `advecting` is the time that all earlier stages spent in the
  /// kernels; while it stays the same, so does the answer.
  [[nodiscard]] MemoryAccess next_access(Nanoseconds advecting);

 private:
  int candidates_;
  /// The stages from one trial to the next, and the place among them of the one entered.
  int period_ = 64;
  int place_ = 0;
  Nanoseconds advecting_before_ = 0;
  /// The shortest stage of each in the last trial, since noise only adds time.
  std::array<Nanoseconds, access_count> shortest_{};
  MemoryAccess access_;
};

}  // namespace vlasotile
