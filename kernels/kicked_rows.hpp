#pragma once

#include <cstddef>

namespace vlasotile::VLASOTILE_LEVEL {

/// Where a few kicked rows are kept: column x of the r-th is at first[r * stride + x - origin].
struct KickedRows {
  double* first = nullptr;
  std::ptrdiff_t stride = 0;
  int origin = 0;

  [[nodiscard, gnu::always_inline]] double* at(int r, int x) const {
    return first + (r * stride + (x - origin));
  }
};

}  // namespace vlasotile::VLASOTILE_LEVEL
