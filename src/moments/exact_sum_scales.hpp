#pragma once

#include "grid/axis.hpp"
#include "kernels/kernels.hpp"

namespace vlasotile {

/// The scale of each of a species' exact sums.
struct ExactSumScales {
  /// For the sums down a column.
  ExactSumScale density;
  ExactSumScale flux;
  /// For the sums over the whole grid.
  ExactSumScale second;
  ExactSumScale absolute;
  ExactSumScale square;
  ExactSumScale entropy;
};

/// The size of f, measured apart for each member of a `MomentSet`. So the density, and with it f,
/// does not depend on which other moments are summed.
struct SumSizes {
  double density = 0;
  double flux = 0;
  double norms = 0;
};

/// The largest |f| for which the sums are to be exact, when f is of the size `measured`. Vlasov
/// flow keeps f near its initial size, and there the bound is a constant. Elsewhere it is the next
/// power of 16. It never falls as `measured` rises, so the largest of the ranks' bounds is that of
/// the whole grid.
[[nodiscard]] double sum_bound_for(double measured, double largest_initial_value);

/// Scales on which sums are exact up to these bounds, and resolve far below a rounding error.
[[nodiscard]] ExactSumScales exact_sum_scales(const Axis& x, const Axis& v, const SumSizes& bounds);

}  // namespace vlasotile
