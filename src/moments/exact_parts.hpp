#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/kernels.hpp"

namespace vlasotile {

/// Adding and subtracting the result rounds a value to a multiple of 2^-52 of it, and such
/// multiples add exactly while they stay below four times `bound`.
[[nodiscard]] inline double rounder_for(double bound) {
  int exponent = 0;
  std::frexp(std::clamp(bound, 1e-290, 0x1p1020), &exponent);
  return std::ldexp(1.5, exponent + 1);
}

/// For at most `terms` terms, none larger than `largest_term`.
[[nodiscard]] inline ExactSumScale scale_for(double largest_term, double terms) {
  const double high_rounder = rounder_for(largest_term * terms);
  // What the high part leaves of a term is under one of its units.
  return {high_rounder, rounder_for(std::ldexp(high_rounder, -52) * terms)};
}

/// A value, or a sum of values, on an `ExactSumScale`. Every operation on these is exact.
struct ExactParts {
  double high = 0;
  double low = 0;

  [[nodiscard]] static ExactParts of(double value, ExactSumScale scale) {
    const double high = (value + scale.high_rounder) - scale.high_rounder;
    return {high, ((value - high) + scale.low_rounder) - scale.low_rounder};
  }

  /// Rounded once.
  [[nodiscard]] double joined() const { return high + low; }

  friend ExactParts operator+(ExactParts a, ExactParts b) {
    return {a.high + b.high, a.low + b.low};
  }
  friend ExactParts operator-(ExactParts a, ExactParts b) {
    return {a.high - b.high, a.low - b.low};
  }
  friend ExactParts operator*(int terms, ExactParts a) { return {terms * a.high, terms * a.low}; }
  ExactParts& operator+=(ExactParts other) { return *this = *this + other; }
};

}  // namespace vlasotile
