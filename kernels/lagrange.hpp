#pragma once

#include "grid/box.hpp"
#include "kernels/vector.hpp"

namespace vlasotile::VLASOTILE_LEVEL {

/// The nodes m and 1 - m, for m = 1 .. pairs, give (s - m)(s - 1 + m) = q - m (m - 1) with
/// q = s (s - 1). So the two weights of a pair share a polynomial P_m in q:
///
///     w_m = P_m(q) (s + m - 1)        w_{1-m} = P_m(q) (m - s)
///     P_m(q) = 1 / (2 m - 1) * product over n != m of (q - n (n - 1)) / (m (m - 1) - n (n - 1))
template <int Pairs>
struct PairPolynomials {
  /// The coefficient of q^k in P_m is at [m - 1][k].
  double coefficient[Pairs][Pairs] = {};

  consteval PairPolynomials() {
    for (int m = 1; m <= Pairs; ++m) {
      // Whole numbers until the last division, so each coefficient is rounded once.
      double* product = coefficient[m - 1];
      product[0] = 1;
      double divisor = 2 * m - 1;
      for (int n = 1; n <= Pairs; ++n) {
        if (n == m) continue;
        for (int k = Pairs - 1; k >= 0; --k) {
          product[k] = (k > 0 ? product[k - 1] : 0) - n * (n - 1) * product[k];
        }
        divisor *= m * (m - 1) - n * (n - 1);
      }
      for (int k = 0; k < Pairs; ++k) product[k] /= divisor;
    }
  }
};

/// The Lagrange weights at a fraction of a cell past node 0. Tap t is node t + first_node.
template <int Taps>
struct Weights {
  static constexpr int pairs = Taps / 2;
  static constexpr int first_node = 1 - pairs;
  static constexpr Interval stencil{first_node, first_node + Taps};

  Vector tap[Taps];

  Weights() = default;
  [[gnu::always_inline]] explicit Weights(Vector fraction) {
    constexpr PairPolynomials<pairs> polynomials;
    const Vector q = multiply_subtract(fraction, fraction, fraction);
    VLASOTILE_UNROLLED
    for (int m = 1; m <= pairs; ++m) {
      const double* coefficient = polynomials.coefficient[m - 1];
      Vector shared(coefficient[pairs - 1]);
      VLASOTILE_UNROLLED
      for (int k = pairs - 2; k >= 0; --k) shared = multiply_add(shared, q, Vector(coefficient[k]));
      const Vector scaled = shared * fraction;
      tap[m - first_node] = m == 1 ? scaled : multiply_add(shared, Vector(m - 1.0), scaled);
      tap[1 - m - first_node] = multiply_subtract(shared, Vector(m * 1.0), scaled);
    }
  }
};

/// Weights for lanes whose feet lie in `Cells` adjacent cells, one or two, from `first_cell` on.
/// With two, each lane has a zero-weighted tap at one end, which changes no bit of a finite sum.
template <int Taps, int Cells>
struct SharedWeights {
  static constexpr int width = Taps + Cells - 1;

  Vector tap[width];

  SharedWeights() = default;
  [[gnu::always_inline]] SharedWeights(Vector shift, double first_cell) {
    const Vector first(first_cell);
    const Vector second(first_cell + 1);
    const Vector zero(0.0);
    const auto in_first = shift < second;
    const Weights<Taps> own(shift - (Cells == 1 ? first : xsimd::select(in_first, first, second)));
    VLASOTILE_UNROLLED
    for (int t = 0; t < width; ++t) {
      const Vector of_first = t < Taps ? own.tap[t] : zero;
      tap[t] =
          Cells == 1 ? of_first : xsimd::select(in_first, of_first, t > 0 ? own.tap[t - 1] : zero);
    }
  }
};

/// The sum of weights[t] * values[t], always in this order.
template <int Taps>
[[gnu::always_inline]] inline Vector weighted_sum(const Vector* weights, const Vector* values) {
  Vector sum = weights[0] * values[0];
  VLASOTILE_UNROLLED
  for (int t = 1; t < Taps; ++t) sum = multiply_add(weights[t], values[t], sum);
  return sum;
}

/// Interpolates along a row: lane n reads first[n], first[n + 1] and so on.
template <int Taps>
[[gnu::always_inline]] inline Vector interpolate(const Vector (&weights)[Taps],
                                                 const double* first) {
  Vector values[Taps];
  VLASOTILE_UNROLLED
  for (int t = 0; t < Taps; ++t) values[t] = load(first + t);
  return weighted_sum<Taps>(weights, values);
}

/// Calls visit(c) for each distinct value c in the lanes of `cells`, ascending.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_distinct(Vector cells, Visit visit) {
  constexpr double none = __builtin_inf();
  double done = -none;
  for (;;) {
    const Vector remaining = xsimd::select(cells > Vector(done), cells, Vector(none));
    if (xsimd::all(remaining == Vector(none))) return;
    done = least_lane(remaining);
    visit(done);
  }
}

}  // namespace vlasotile::VLASOTILE_LEVEL
