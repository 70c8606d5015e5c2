#pragma once

#include <array>
#include <cassert>
#include <cmath>

namespace vlasotile::reference {

inline constexpr int max_taps = 10;

/// The value at index + displacement is the sum of weights[tap] * f[index + first + tap].
struct Stencil {
  /// A whole number, which need not fit an integer.
  double first = 0;
  int taps = 0;
  std::array<double, max_taps> weights{};
};

/// `displacement` is in cells. If it is not finite, neither are the weights.
inline Stencil stencil_for(double displacement, int degree) {
  assert(degree % 2 == 1 && degree < max_taps);
  const double cell = std::floor(displacement);
  const int first_node = -(degree - 1) / 2;
  const double foot = displacement - cell - first_node;

  // Lagrange's product formula, with the nodes numbered 0 .. degree.
  Stencil stencil{std::isfinite(cell) ? cell + first_node : 0, degree + 1};
  for (int node = 0; node <= degree; ++node) {
    double numerator = 1;
    double denominator = 1;
    for (int other = 0; other <= degree; ++other) {
      if (other == node) continue;
      numerator *= foot - other;
      denominator *= node - other;
    }
    stencil.weights[node] = numerator / denominator;
  }
  return stencil;
}

}  // namespace vlasotile::reference
