#include "moments/exact_sum_scales.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace vlasotile {
namespace {

/// Adding and subtracting the result rounds a value to a multiple of 2^-52 of it, and such
/// multiples add exactly while they stay below `bound`.
double rounder_for(double bound) {
  int exponent = 0;
  std::frexp(std::clamp(bound, 1e-290, 0x1p1020), &exponent);
  return std::ldexp(1.5, exponent + 1);
}

/// For at most `terms` terms, none larger than `largest_term`.
ExactSumScale scale_for(double largest_term, double terms) {
  const double high_rounder = rounder_for(largest_term * terms);
  // What the high part leaves of a term is under one of its units.
  return {high_rounder, rounder_for(std::ldexp(high_rounder, -52) * terms)};
}

}  // namespace

double sum_bound_for(double measured, double largest_initial_value) {
  if (!std::isfinite(measured)) return std::numeric_limits<double>::infinity();
  if (measured == 0) return 0;
  const double usual = 1024 * largest_initial_value;
  if (largest_initial_value / 256 < measured && measured <= usual) return usual;
  int exponent = 0;
  std::frexp(measured, &exponent);
  return std::ldexp(1.0, 4 * static_cast<int>(std::ceil(exponent / 4.0)));
}

ExactSumScales exact_sum_scales(const Axis& x, const Axis& v, const SumSizes& bounds) {
  constexpr double largest_logarithm = 745;
  const double speed = v.largest_magnitude();
  const double points = static_cast<double>(x.points) * v.points;
  const double f = bounds.norms;
  return {scale_for(bounds.density, v.points),
          scale_for(bounds.flux * speed, v.points),
          scale_for(f * speed * speed, points),
          scale_for(f, points),
          scale_for(f * f, points),
          scale_for(f * largest_logarithm, points)};
}

}  // namespace vlasotile
