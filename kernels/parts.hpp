#pragma once

#include "kernels/kernels.hpp"
#include "kernels/vector.hpp"

namespace vlasotile::VLASOTILE_LEVEL {

/// Values, or sums of values, on an `ExactSumScale`.
struct Parts {
  Vector high;
  Vector low;
};

[[gnu::always_inline]] inline Parts parts_of(Vector value, ExactSumScale scale) {
  const Vector high_rounder(scale.high_rounder);
  const Vector low_rounder(scale.low_rounder);
  const Vector high = (value + high_rounder) - high_rounder;
  return {high, ((value - high) + low_rounder) - low_rounder};
}

}  // namespace vlasotile::VLASOTILE_LEVEL
