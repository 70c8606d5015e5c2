#include "solver/profile_sums.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "solver/flush_denormals.hpp"
#include "solver/parallel_for.hpp"

namespace vlasotile {
namespace {

/// The solver's grids allow for sums over all of f. These are for one column or one row, so that
/// they resolve the tails of a large grid.
ExactSumScales grids_for_lines(const Axis& x, const Axis& v, double bound) {
  const SumSizes bounds{bound, bound, bound};
  ExactSumScales grids = exact_sum_scales({x.min, x.max, 1}, v, bounds);
  grids.absolute = exact_sum_scales(x, {v.min, v.max, 1}, bounds).absolute;
  return grids;
}

/// One species' sums end to end, first all the high parts and then all the low ones: the density,
/// flux and second moment of each column, then the sum of each row.
class alignas(cache_line_bytes) Parts {
 public:
  Parts(int columns, int rows)
      : columns_(columns), half_(3 * columns_ + rows), values_(2 * half_) {}

  void add_tile(const Kernels& kernels, const TargetBlock& block, const ColumnSums& sums,
                const ExactSumScales& grids) {
    const Box& box = block.box;
    kernels.add_columns(block, sums);
    const auto add_moment = [&](int moment, const double* of_columns, ExactSumScale grid) {
      double* high = &values_[moment * columns_ + box.x.lo];
      kernels.add_parts(of_columns, box.x.size(), grid, high, high + half_);
    };
    add_moment(0, sums.density, grids.density);
    add_moment(1, sums.flux, grids.flux);
    add_moment(2, sums.second, grids.second);
    for (int row = 0; row < box.v.size(); ++row) {
      double* high = &values_[3 * columns_ + box.v.lo + row];
      const double largest = kernels.add_parts_to_total(
          block.first + row * block.stride, box.x.size(), grids.absolute, high, high + half_);
      largest_ = std::max(largest_, largest);
    }
  }

  void add(const Parts& other) {
    std::ranges::transform(values_, other.values_, values_.begin(), std::plus<>());
    largest_ = std::max(largest_, other.largest_);
  }

  void sum_over(const Communicator& ranks) {
    ranks.sum_in_place(values_);
    largest_ = ranks.max(largest_);
  }

  /// Of |f|.
  [[nodiscard]] double largest() const { return largest_; }

  [[nodiscard]] SpeciesProfiles joined(const Axis& v) const {
    const auto series = [&](int index, std::ptrdiff_t count, double factor) {
      const double* high = &values_[index * columns_];
      std::vector<double> sums(count);
      for (std::ptrdiff_t i = 0; i < count; ++i) sums[i] = (high[i] + high[half_ + i]) * factor;
      return sums;
    };
    return {series(0, columns_, v.spacing()), series(1, columns_, v.spacing()),
            series(2, columns_, v.spacing()),
            series(3, v.points, 1 / static_cast<double>(columns_))};
  }

 private:
  std::ptrdiff_t columns_;
  std::ptrdiff_t half_;
  std::vector<double> values_;
  double largest_ = 0;
};

/// Collective. The sums are exact if no |f| passes `bound`.
Parts sum_species(SolverState& state, int species, int buffer, double bound) {
  const Axis& v = state.setup.species[species].v;
  const ExactSumScales grids = grids_for_lines(state.setup.x, v, bound);
  std::vector<Parts> of_threads(state.threads, Parts(state.setup.x.points, v.points));
  parallel_for(state.tiles.count(), state.threads, [&](TileId tile, int thread) {
    if (state.tiles.key(tile).species != species) return;
    const FlushDenormals mode;
    const TargetBlock block = state.tiles.block(tile, buffer);
    const ColumnSums sums = state.advector.sums()[thread].start_tile(
        SumLevel::diagnostics, state.advector.velocities(species), block.box.x.size());
    of_threads[thread].add_tile(state.advector.kernels(), block, sums, grids);
  });
  Parts& total = of_threads.front();
  for (int thread = 1; thread < state.threads; ++thread) total.add(of_threads[thread]);
  total.sum_over(state.ranks);
  return std::move(total);
}

}  // namespace

std::vector<SpeciesProfiles> sum_profiles(SolverState& state, int buffer) {
  const FlushDenormals mode;
  std::vector<SpeciesProfiles> profiles;
  for (int species = 0; species < std::ssize(state.setup.species); ++species) {
    const double initial = state.measures[species].largest_value;
    const double guess = sum_bound_for(initial, initial);
    Parts parts = sum_species(state, species, buffer, guess);
    const double bound = sum_bound_for(parts.largest(), initial);
    if (bound != guess) parts = sum_species(state, species, buffer, bound);
    profiles.push_back(parts.joined(state.setup.species[species].v));
  }
  return profiles;
}

}  // namespace vlasotile
