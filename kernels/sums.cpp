#include "kernels/level.hpp"
#include "kernels/parts.hpp"
#include "kernels/vector_sums.hpp"

namespace vlasotile::VLASOTILE_LEVEL {
namespace {

template <class Sums, int Rows>
[[gnu::noinline]] void add_rows(const TargetBlock& whole, int row, const ColumnSums& all_arrays) {
  const TargetBlock block = rows_of(whole, {row, row + Rows});
  // A copy cannot be overwritten by the stores, and so stays in registers.
  const ColumnSums arrays = all_arrays;
  Vector v[Rows];
  Vector v_squared[Rows];
  for (int r = 0; r < Rows; ++r) {
    v[r] = Vector(arrays.velocity[block.box.v.lo + r]);
    v_squared[r] = v[r] * v[r];
  }
  const auto add_vector = [&](int x, auto read) __attribute__((always_inline)) {
    Sums sums;
    sums.for_each(arrays, [x](Vector& sum, const double* array) { sum = load(array + x); });
    VLASOTILE_UNROLLED
    for (int r = 0; r < Rows; ++r) {
      sums.add(read(block.first + r * block.stride + x), v[r], v_squared[r]);
    }
    sums.for_each(arrays, [x](Vector sum, double* array) { store(array + x, sum); });
  };
  const int width = block.box.x.size();
  int x = 0;
  for (; x + lanes <= width; x += lanes) add_vector(x, [](const double* f) { return load(f); });
  if (x < width) add_vector(x, [&](const double* f) { return load_first(f, width - x); });
}

/// Short runs of rows keep several chains of additions in flight, and the reads in row order.
template <class Sums>
void add_runs(const TargetBlock& block, const ColumnSums& sums) {
  constexpr int run = 8;
  int row = block.box.v.lo;
  for (; row + run <= block.box.v.hi; row += run) add_rows<Sums, run>(block, row, sums);
  for (; row + row_group <= block.box.v.hi; row += row_group)
    add_rows<Sums, row_group>(block, row, sums);
  for (; row < block.box.v.hi; ++row) add_rows<Sums, 1>(block, row, sums);
}

/// Flattened, so that no function of xsimd is left for the linker to share.
[[gnu::flatten]] void add_entropy(const TargetBlock& block, double* entropy) {
  const int width = block.box.x.size();
  for (int row = 0; row < block.box.v.size(); ++row) {
    const double* values = block.first + row * block.stride;
    for (int x = 0; x < width; x += lanes) {
      const Vector f = x + lanes <= width ? load(values + x) : load_first(values + x, width - x);
      const Vector positive = xsimd::select(f > Vector(0.0), f, Vector(1.0));
      store(entropy + x, multiply_add(-positive, xsimd::log(positive), load(entropy + x)));
    }
  }
}

}  // namespace

void add_columns(const TargetBlock& block, const ColumnSums& sums) {
  if (sums.wanted.norms) {
    add_runs<VectorSums<true, true, true>>(block, sums);
  } else if (sums.wanted.second) {
    add_runs<VectorSums<true, true, false>>(block, sums);
  } else if (sums.wanted.flux) {
    add_runs<VectorSums<true, false, false>>(block, sums);
  } else if (sums.wanted.density) {
    add_runs<VectorSums<false, false, false>>(block, sums);
  }
  if (sums.wanted.entropy) add_entropy(block, sums.entropy);
}

double add_parts(const double* values, int count, ExactSumScale scale, double* high, double* low) {
  Vector largest(0.0);
  int i = 0;
  for (; i + lanes <= count; i += lanes) {
    const Vector value = load(values + i);
    const Parts parts = parts_of(value, scale);
    store(high + i, load(high + i) + parts.high);
    store(low + i, load(low + i) + parts.low);
    largest = xsimd::max(largest, xsimd::abs(value));
  }
  if (const int rest = count - i; rest > 0) {
    const Vector value = load_first(values + i, rest);
    const Parts parts = parts_of(value, scale);
    store_first(high + i, rest, load_first(high + i, rest) + parts.high);
    store_first(low + i, rest, load_first(low + i, rest) + parts.low);
    largest = xsimd::max(largest, xsimd::abs(value));
  }
  return greatest_lane(largest);
}

double add_parts_to_total(const double* values, int count, ExactSumScale scale, double* high,
                          double* low) {
  Parts total{Vector(0.0), Vector(0.0)};
  Vector largest(0.0);
  for (int i = 0; i < count; i += lanes) {
    const int rest = count - i;
    const Vector value = rest < lanes ? load_first(values + i, rest) : load(values + i);
    const Parts parts = parts_of(value, scale);
    total.high += parts.high;
    total.low += parts.low;
    largest = xsimd::max(largest, xsimd::abs(value));
  }
  *high += sum_of_lanes(total.high);
  *low += sum_of_lanes(total.low);
  return greatest_lane(largest);
}

double least(const double* values, int count) {
  Vector lowest(values[0]);
  for (int i = 0; i < count; i += lanes) {
    lowest = xsimd::min(lowest, load_repeating(values + i, count - i));
  }
  return least_lane(lowest);
}

}  // namespace vlasotile::VLASOTILE_LEVEL
