#pragma once

#include "kernels/kernels.hpp"
#include "kernels/vector.hpp"

namespace vlasotile::VLASOTILE_LEVEL {

/// The sums of one vector of columns, while they are in registers.
template <bool WithFlux, bool WithSecond, bool WithNorms>
struct VectorSums {
  Vector density, flux, second, absolute, square, least;

  /// Calls visit(sum, array) for each sum that is kept.
  template <typename Visit>
  [[gnu::always_inline]] void for_each(const ColumnSums& arrays, Visit visit) {
    visit(density, arrays.density);
    if (WithFlux) visit(flux, arrays.flux);
    if (WithSecond) visit(second, arrays.second);
    if (!WithNorms) return;
    visit(absolute, arrays.absolute);
    visit(square, arrays.square);
    visit(least, arrays.least);
  }

  [[gnu::always_inline]] void add(Vector f, Vector v, Vector v_squared) {
    density += f;
    if (WithFlux) flux = multiply_add(v, f, flux);
    if (WithSecond) second = multiply_add(v_squared, f, second);
    if (!WithNorms) return;
    absolute += xsimd::abs(f);
    square = multiply_add(f, f, square);
    least = xsimd::min(least, f);
  }
};

}  // namespace vlasotile::VLASOTILE_LEVEL
