#include "solver/tile_sums.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace vlasotile {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr int column_quantities = 7;

}  // namespace

TileSums::TileSums(const Kernels& kernels, std::span<const ExactSumScales> grids, Interval columns,
                   int tile_width)
    : kernels_(kernels),
      grids_(grids),
      columns_(columns),
      tile_stride_(scratch_stride(tile_width)),
      tile_columns_(column_quantities * tile_stride_) {
  species_.resize(grids.size());
  for (Species& of : species_) {
    of.parts.resize(std::size_t{4} * columns.size());
    of.least = infinity;
  }
}

ColumnSums TileSums::start_tile(SumLevel level, const double* velocity, int width) {
  const auto array = [&](int index, SumLevel from_level, double start) {
    double* values = tile_columns_.data() + index * tile_stride_;
    if (level >= from_level) std::fill_n(values, padded(width), start);
    return values;
  };
  return {level,
          velocity,
          array(0, SumLevel::density, 0),
          array(1, SumLevel::flux, 0),
          array(2, SumLevel::diagnostics, 0),
          array(3, SumLevel::diagnostics, 0),
          array(4, SumLevel::diagnostics, 0),
          array(5, SumLevel::diagnostics, infinity),
          array(6, SumLevel::entropy, 0)};
}

void TileSums::finish_tile(int species, const Box& tile, const ColumnSums& sums) {
  Species& of = species_[species];
  const ExactSumScales& grids = grids_[species];
  of.touched = hull(of.touched, tile.x);
  const int width = tile.x.size();
  const double rows = tile.v.size();
  const std::ptrdiff_t row = columns_.size();
  double* parts = of.parts.data() + (tile.x.lo - columns_.lo);

  const double density = kernels_.add_parts(sums.density, width, grids.density, parts, parts + row);
  of.sizes.density = std::max(of.sizes.density, density / rows);
  if (sums.level < SumLevel::flux) return;
  const double flux =
      kernels_.add_parts(sums.flux, width, grids.flux, parts + 2 * row, parts + 3 * row);
  of.sizes.flux = std::max(of.sizes.flux, flux / rows);
  if (sums.level < SumLevel::diagnostics) return;

  const auto add_total = [&](int total, const double* values, ExactSumScale grid) {
    return kernels_.add_parts_to_total(values, width, grid, &of.totals[total],
                                       &of.totals[total + 1]);
  };
  add_total(Totals::second, sums.second, grids.second);
  const double absolute = add_total(Totals::absolute, sums.absolute, grids.absolute);
  // A square that overflows must not cost the other sums their resolution.
  const double square = std::min(add_total(Totals::square, sums.square, grids.square),
                                 std::numeric_limits<double>::max());
  of.sizes.norms = std::max({of.sizes.norms, absolute / rows, std::sqrt(square / rows)});
  if (sums.level == SumLevel::entropy) add_total(Totals::entropy, sums.entropy, grids.entropy);
  of.least = std::min(of.least, kernels_.least(sums.least, width));
}

void TileSums::move_into(int species, SumLevel level, const SumDestination& to) {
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
  move_rows(0, to.density);
  if (level < SumLevel::flux) return;
  move_rows(2, to.flux);
  if (level < SumLevel::diagnostics) return;
  for (int part = 0; part < Totals::size; ++part)
    to.totals[part] += std::exchange(of.totals[part], 0);
  *to.least = std::min(*to.least, std::exchange(of.least, infinity));
}

}  // namespace vlasotile
