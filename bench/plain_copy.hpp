#pragma once

#include <array>
#include <cstddef>

#include "base/buffer.hpp"

namespace vlasotile::bench {

/// The yardstick for a time step: a vector loop with ordinary stores between two arrays, which are
/// allocated as the solver's are and swap roles as its buffers do.
class PlainCopy {
 public:
  PlainCopy(std::size_t points, int threads);

  void step();
  /// Whether the last array written holds the values that the first one started with.
  [[nodiscard]] bool is_right() const;

 private:
  std::size_t points_;
  int threads_;
  std::array<Buffer, 2> arrays_;
  int source_ = 0;
};

}  // namespace vlasotile::bench
