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
                   int tile_width, MomentSet most)
    : kernels_(kernels),
      scales_(scales),
      columns_(columns),
      stride_(scratch_stride(columns.size())),
      tile_stride_(scratch_stride(tile_width)),
      tile_columns_(column_quantities * tile_stride_) {
  species_.resize(scales.size());
  for (Species& of : species_) {
    of.rows = Buffer(2 * stride_ * column_moment_count(most));
    // So that the thread which sums is the first to touch the rows.
    of.touched = columns;
    of.summed = most | MomentSet{.density = true, .flux = true};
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
          array(2, wanted.norms || wanted.second),
          array(3, wanted.norms),
          array(4, wanted.norms),
          array(5, wanted.norms, infinity),
          array(6, wanted.entropy)};
}

void TileSums::clear(Species& of) const {
  for (int row = 0; row < 2 * std::ssize(column_moments); ++row) {
    if (!(of.summed.*column_moments[row / 2])) continue;
    std::fill_n(of.rows.data() + row * stride_ + (of.touched.lo - columns_.lo), of.touched.size(),
                0.0);
  }
  of.touched = {};
  of.totals = {};
}

double TileSums::add_columns(Species& of, int moment, const Box& tile, const double* values,
                             ExactSumScale scale) const {
  double* const high = of.rows.data() + 2 * stride_ * moment + (tile.x.lo - columns_.lo);
  return kernels_.add_parts(values, tile.x.size(), scale, high, high + stride_) / tile.v.size();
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
  if (sums.wanted.density) {
    sizes.density = std::max(sizes.density, add_columns(of, 0, tile, sums.density, scales.density));
  }
  if (sums.wanted.flux) {
    sizes.flux = std::max(sizes.flux, add_columns(of, 1, tile, sums.flux, scales.flux));
  }
  if (sums.wanted.second) {
    const double size = add_columns(of, 2, tile, sums.second, scales.column_second);
    sizes.flux = std::max(sizes.flux, size / scales.speed);
  }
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

void TileSums::add_flows(int species, const Box& tile, const TileFlowSums& flows) {
  Species& of = species_[species];
  const ExactSumScales& scales = scales_[species];
  double* high = of.totals.flows.data();
  const auto add = [&](TileFlowSums::Columns values, int count, ExactSumScales::OfAmount scale) {
    double* const first = std::exchange(high, high + 2);
    if (values.number == nullptr) return;
    double* const low = first + flow_parts / 2;
    const double number =
        kernels_.add_parts_to_total(values.number, count, scale.number, first, low);
    const double second =
        kernels_.add_parts_to_total(values.second, count, scale.second, first + 1, low + 1);
    double& size = of.totals.sizes.flows;
    size = std::max(size, std::max(number, second / (scales.speed * scales.speed)) / tile.v.size());
  };
  for (const WallFlow& wall : flows.walls) {
    for (const Amount& amount : {wall.absorbed, wall.injected}) {
      const bool is_empty = amount.number == 0 && amount.second == 0;
      add({is_empty ? nullptr : &amount.number, &amount.second}, 1, scales.column_flow);
    }
  }
  add(flows.sourced, tile.x.size(), scales.grid_flow);
  add(flows.lost, tile.x.size(), scales.grid_flow);
  if (flows.sourced.number != nullptr)
    add_columns(of, 3, tile, flows.sourced.number, scales.column_flow.number);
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
  if (species_[species].summed.flows) {
    for (int part = 0; part < flow_parts; ++part) totals.flows[part] += own.flows[part];
  }
  totals.least = std::min(totals.least, own.least);
  totals.sizes = {std::max(totals.sizes.density, own.sizes.density),
                  std::max(totals.sizes.flux, own.sizes.flux),
                  std::max(totals.sizes.norms, own.sizes.norms),
                  std::max(totals.sizes.flows, own.sizes.flows)};
}

// The sums gather on the stack, since neighbouring parts of `to` share a cache line.
void merge_columns(std::span<const TileSums> threads, SumRound round, int species, Interval columns,
                   const MergedRows& to) {
  constexpr int block_columns = 512;
  std::array<int, 2 * column_moments.size()> all_rows{};
  std::size_t row_count = 0;
  for (int row = 0; row < std::ssize(all_rows); ++row) {
    if (to.high[row / 2] != nullptr) all_rows[row_count++] = row;
  }
  const std::span wanted_rows(all_rows.data(), row_count);
  for (int first = columns.lo; first < columns.hi; first += block_columns) {
    const Interval block{first, std::min(first + block_columns, columns.hi)};
    alignas(cache_line_bytes) double sums[2 * column_moments.size()][block_columns];
    for (const int row : wanted_rows) std::fill_n(sums[row], block.size(), 0.0);
    for (const TileSums& thread : threads) {
      const TileSums::Rows from = thread.rows(round, species, block);
      if (from.columns.empty()) continue;
      for (const int row : wanted_rows) {
        const double* values = from.first + row * from.stride;
        double* into = sums[row] + (from.columns.lo - first);
        for (int column = 0; column < from.columns.size(); ++column) into[column] += values[column];
      }
    }
    for (const int row : wanted_rows) {
      double* high = to.high[row / 2] + (first - columns.lo);
      std::copy_n(sums[row], block.size(), high + row % 2 * to.low_offset);
    }
  }
}

}  // namespace vlasotile
