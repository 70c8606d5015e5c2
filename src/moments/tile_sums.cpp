#include "moments/tile_sums.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "kernels/scratch.hpp"

namespace vlasotile {
namespace {

constexpr int column_quantities = 7;

}  // namespace

TileSums::TileSums(const Kernels& kernels, std::span<const ExactSumScales> scales, Interval columns,
                   int tile_width)
    : kernels_(kernels),
      scales_(scales),
      columns_(columns),
      tile_stride_(scratch_stride(tile_width)),
      tile_columns_(column_quantities * tile_stride_) {
  species_.resize(scales.size());
  for (Species& of : species_) {
    of.parts.resize(std::size_t{4} * columns.size());
    of.least = infinity;
  }
}

ColumnSums TileSums::start_tile(MomentSet wanted, const double* velocity, int width) {
  const auto array = [&](int index, bool is_wanted, double start = 0) {
    double* values = tile_columns_.data() + index * tile_stride_;
    if (is_wanted) std::fill_n(values, padded(width), start);
    return values;
  };
  return {wanted,
          velocity,
          array(0, wanted.density),
          array(1, wanted.flux),
          array(2, wanted.norms),
          array(3, wanted.norms),
          array(4, wanted.norms),
          array(5, wanted.norms, infinity),
          array(6, wanted.entropy)};
}

void TileSums::finish_tile(int species, const Box& tile, const ColumnSums& sums) {
  Species& of = species_[species];
  const ExactSumScales& scales = scales_[species];
  of.touched = hull(of.touched, tile.x);
  const int width = tile.x.size();
  const double rows = tile.v.size();
  const std::ptrdiff_t row = columns_.size();
  double* parts = of.parts.data() + (tile.x.lo - columns_.lo);

  const auto add_columns = [&](const double* values, ExactSumScale scale, double* high,
                               double& size) {
    size = std::max(size, kernels_.add_parts(values, width, scale, high, high + row) / rows);
  };
  if (sums.wanted.density) add_columns(sums.density, scales.density, parts, of.sizes.density);
  if (sums.wanted.flux) add_columns(sums.flux, scales.flux, parts + 2 * row, of.sizes.flux);
  if (!sums.wanted.norms) return;

  const auto add_total = [&](int total, const double* values, ExactSumScale scale) {
    return kernels_.add_parts_to_total(values, width, scale, &of.totals[total],
                                       &of.totals[total + 1]);
  };
  add_total(Totals::second, sums.second, scales.second);
  const double absolute = add_total(Totals::absolute, sums.absolute, scales.absolute);
  // A square that overflows must not cost the other sums their resolution.
  const double square = std::min(add_total(Totals::square, sums.square, scales.square),
                                 std::numeric_limits<double>::max());
  of.sizes.norms = std::max({of.sizes.norms, absolute / rows, std::sqrt(square / rows)});
  if (sums.wanted.entropy) add_total(Totals::entropy, sums.entropy, scales.entropy);
  of.least = std::min(of.least, kernels_.least(sums.least, width));
}

void TileSums::move_into(int species, MomentSet wanted, const SumDestination& to) {
  Species& of = species_[species];
  const Interval touched = std::exchange(of.touched, {});
  if (touched.empty()) return;
  const SumSizes sizes = std::exchange(of.sizes, {});
  *to.sizes = {std::max(to.sizes->density, sizes.density), std::max(to.sizes->flux, sizes.flux),
               std::max(to.sizes->norms, sizes.norms)};

  const auto move_rows = [&](std::ptrdiff_t first_row, double* destination) {
    for (std::ptrdiff_t part = 0; part < 2; ++part) {
      double* from =
          of.parts.data() + (first_row + part) * columns_.size() + (touched.lo - columns_.lo);
      double* into = destination + part * to.columns.size() + (touched.lo - to.columns.lo);
      for (int column = 0; column < touched.size(); ++column) {
        into[column] += std::exchange(from[column], 0);
      }
    }
  };
  if (wanted.density) move_rows(0, to.density);
  if (wanted.flux) move_rows(2, to.flux);
  if (!wanted.norms) return;
  for (int part = 0; part < Totals::size; ++part)
    to.totals[part] += std::exchange(of.totals[part], 0);
  *to.least = std::min(*to.least, std::exchange(of.least, infinity));
}

}  // namespace vlasotile
