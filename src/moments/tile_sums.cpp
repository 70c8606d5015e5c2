#include "moments/tile_sums.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "kernels/scratch.hpp"

namespace vlasotile {
namespace {

constexpr int column_quantities = 7;
constexpr int row_count = 4;

}  // namespace

TileSums::TileSums(const Kernels& kernels, std::span<const ExactSumScales> scales, Interval columns,
                   int tile_width)
    : kernels_(kernels),
      scales_(scales),
      columns_(columns),
      stride_(scratch_stride(columns.size())),
      tile_stride_(scratch_stride(tile_width)),
      tile_columns_(column_quantities * tile_stride_) {
  species_.resize(scales.size());
  for (Species& of : species_) {
    of.rows = Buffer(row_count * stride_);
    // So that the thread which sums is the first to touch the rows.
    of.touched = columns;
    of.summed = {.density = true, .flux = true};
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

void TileSums::clear(Species& of) const {
  for (int row = 0; row < row_count; ++row) {
    if (!(row < 2 ? of.summed.density : of.summed.flux)) continue;
    std::fill_n(of.rows.data() + row * stride_ + (of.touched.lo - columns_.lo), of.touched.size(),
                0.0);
  }
  of.touched = {};
  of.totals = {};
}

void TileSums::finish_tile(SumRound round, int species, const Box& tile, const ColumnSums& sums) {
  Species& of = species_[species];
  if (std::exchange(of.round, round) != round) clear(of);
  of.touched = hull(of.touched, tile.x);
  of.summed = sums.wanted;

  const ExactSumScales& scales = scales_[species];
  SpeciesTotals& totals = of.totals;
  SumSizes& sizes = totals.sizes;
  const int width = tile.x.size();
  const double rows = tile.v.size();
  double* parts = of.rows.data() + (tile.x.lo - columns_.lo);
  const auto add_columns = [&](const double* values, ExactSumScale scale, double* high,
                               double& size) {
    size = std::max(size, kernels_.add_parts(values, width, scale, high, high + stride_) / rows);
  };
  if (sums.wanted.density) add_columns(sums.density, scales.density, parts, sizes.density);
  if (sums.wanted.flux) add_columns(sums.flux, scales.flux, parts + 2 * stride_, sizes.flux);
  if (!sums.wanted.norms) return;

  const auto add_total = [&](int total, const double* values, ExactSumScale scale) {
    return kernels_.add_parts_to_total(values, width, scale, &totals.parts[total],
                                       &totals.parts[total + 1]);
  };
  add_total(Totals::second, sums.second, scales.second);
  const double absolute = add_total(Totals::absolute, sums.absolute, scales.absolute);
  // A square that overflows must not cost the other sums their resolution.
  const double square = std::min(add_total(Totals::square, sums.square, scales.square),
                                 std::numeric_limits<double>::max());
  sizes.norms = std::max({sizes.norms, absolute / rows, std::sqrt(square / rows)});
  if (sums.wanted.entropy) add_total(Totals::entropy, sums.entropy, scales.entropy);
  totals.least = std::min(totals.least, kernels_.least(sums.least, width));
}

TileSums::Rows TileSums::rows(SumRound round, int species, Interval columns) const {
  const Species& of = species_[species];
  const Interval both = intersect(of.touched, columns);
  if (of.round != round || both.empty()) return {};
  return {both, of.rows.data() + (both.lo - columns_.lo), stride_};
}

void TileSums::add_totals_to(SpeciesTotals& totals, SumRound round, int species) const {
  if (species_[species].round != round) return;
  const SpeciesTotals& own = species_[species].totals;
  for (int part = 0; part < Totals::size; ++part) totals.parts[part] += own.parts[part];
  totals.least = std::min(totals.least, own.least);
  totals.sizes = {std::max(totals.sizes.density, own.sizes.density),
                  std::max(totals.sizes.flux, own.sizes.flux),
                  std::max(totals.sizes.norms, own.sizes.norms)};
}

// The sums gather on the stack, since neighbouring parts of `to` share a cache line.
void merge_columns(std::span<const TileSums> threads, SumRound round, int species, Interval columns,
                   const MergedRows& to) {
  constexpr int block_columns = 512;
  const Interval wanted_rows{to.density != nullptr ? 0 : 2, to.flux != nullptr ? row_count : 2};
  for (int first = columns.lo; first < columns.hi; first += block_columns) {
    const Interval block{first, std::min(first + block_columns, columns.hi)};
    alignas(cache_line_bytes) double sums[row_count][block_columns];
    for (int row = wanted_rows.lo; row < wanted_rows.hi; ++row) {
      std::fill_n(sums[row], block.size(), 0.0);
    }
    for (const TileSums& thread : threads) {
      const TileSums::Rows from = thread.rows(round, species, block);
      if (from.columns.empty()) continue;
      for (int row = wanted_rows.lo; row < wanted_rows.hi; ++row) {
        const double* values = from.first + row * from.stride;
        double* into = sums[row] + (from.columns.lo - first);
        for (int column = 0; column < from.columns.size(); ++column) into[column] += values[column];
      }
    }
    for (int row = wanted_rows.lo; row < wanted_rows.hi; ++row) {
      double* high = (row < 2 ? to.density : to.flux) + (first - columns.lo);
      std::copy_n(sums[row], block.size(), high + row % 2 * to.low_offset);
    }
  }
}

}  // namespace vlasotile
