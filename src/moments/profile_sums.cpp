#include <algorithm>
#include <functional>

#include "base/floating_point_modes.hpp"
#include "base/threads.hpp"
#include "moments/moment_sums.hpp"

namespace vlasotile {
namespace {

/// The solver's scales allow for sums over all of f. These are for one column or one row, so that
/// they resolve the tails of a large grid.
ExactSumScales scales_for_lines(const Axis& x, const Axis& v, double bound) {
  const SumSizes bounds{bound, bound, bound};
  ExactSumScales scales = exact_sum_scales({x.min, x.max, 1}, v, bounds);
  scales.absolute = exact_sum_scales(x, {v.min, v.max, 1}, bounds).absolute;
  return scales;
}

/// One species' sums end to end, first all the high parts and then all the low ones: the density,
/// flux and second moment of each column, then the sum of each row.
class alignas(cache_line_bytes) ProfileSums {
 public:
  ProfileSums(int columns, int rows)
      : columns_(columns), half_(3 * columns_ + rows), values_(2 * half_) {}

  void add_tile(const Kernels& kernels, const TargetBlock& block, const ColumnSums& sums,
                const ExactSumScales& scales) {
    const Box& box = block.box;
    kernels.add_columns(block, sums);
    const auto add_moment = [&](int moment, const double* of_columns, ExactSumScale scale) {
      double* high = &values_[moment * columns_ + box.x.lo];
      kernels.add_parts(of_columns, box.x.size(), scale, high, high + half_);
    };
    add_moment(0, sums.density, scales.density);
    add_moment(1, sums.flux, scales.flux);
    add_moment(2, sums.second, scales.second);
    for (int row = 0; row < box.v.size(); ++row) {
      double* high = &values_[3 * columns_ + box.v.lo + row];
      const double largest = kernels.add_parts_to_total(
          block.first + row * block.stride, box.x.size(), scales.absolute, high, high + half_);
      largest_ = std::max(largest_, largest);
    }
  }

  void add(const ProfileSums& other) {
    std::ranges::transform(values_, other.values_, values_.begin(), std::plus<>());
    largest_ = std::max(largest_, other.largest_);
  }

  void sum_over(const Communicator& ranks) {
    ranks.sum_in_place(values_);
    largest_ = ranks.max(largest_);
  }

  /// The largest |f| that was added.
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

}  // namespace

std::vector<SpeciesProfiles> MomentSums::profiles(int buffer) {
  // The sums are exact if no |f| passes `bound`.
  const auto sum_species = [&](int species, double bound) {
    const ExactSumScales scales = scales_for_lines(axes_.x, axes_.v[species], bound);
    std::vector sums(resources_.threads, ProfileSums(axes_.x.points, axes_.v[species].points));
    parallel_for(tiles_.count(), resources_.threads, [&](TileId tile, int thread) {
      if (tiles_.key(tile).species != species) return;
      const FlushDenormals mode;
      const ColumnSums columns =
          start_tile(tile, {.density = true, .flux = true, .norms = true}, thread);
      sums[thread].add_tile(resources_.kernels, tiles_.block(tile, buffer), columns, scales);
    });
    for (int thread = 1; thread < resources_.threads; ++thread) sums.front().add(sums[thread]);
    sums.front().sum_over(resources_.ranks);
    return std::move(sums.front());
  };

  const FlushDenormals mode;
  std::vector<SpeciesProfiles> profiles;
  for (int species = 0; species < std::ssize(axes_.v); ++species) {
    const double initial = largest_initial_value(species);
    const double guess = sum_bound_for(initial, initial);
    ProfileSums sums = sum_species(species, guess);
    const double bound = sum_bound_for(sums.largest(), initial);
    if (bound != guess) sums = sum_species(species, bound);
    profiles.push_back(sums.joined(axes_.v[species]));
  }
  return profiles;
}

}  // namespace vlasotile
