#include <algorithm>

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
  ProfileSums(int columns, int rows) : columns_(columns), half_(3 * columns_ + rows) {
    values_.reserve(2 * half_);
  }

  /// Zeroes the sums, which is left to the thread that adds to them. Allocates nothing.
  void start() { values_.resize(2 * half_); }

  /// `sum_tile` takes the row sums, fills `of_columns` and returns the largest |f|.
  template <typename Sum>
  void add_tile(const Kernels& kernels, const Box& box, const ColumnSums& of_columns,
                const ExactSumScales& scales, Sum sum_tile) {
    double* const first_row = &values_[3 * columns_ + box.v.lo];
    largest_ = std::max(largest_, sum_tile(RowSums{scales.absolute, first_row, first_row + half_}));
    const auto add_moment = [&](int moment, const double* values, ExactSumScale scale) {
      double* high = &values_[moment * columns_ + box.x.lo];
      kernels.add_parts(values, box.x.size(), scale, high, high + half_);
    };
    add_moment(0, of_columns.density, scales.density);
    add_moment(1, of_columns.flux, scales.flux);
    add_moment(2, of_columns.second, scales.second);
  }

  /// Adds that part of the others' sums to these. All threads may call it at once.
  void add(std::span<const ProfileSums> others, Part part) {
    const Interval places = part.of({0, static_cast<int>(values_.size())});
    for (const ProfileSums& other : others) {
      for (int i = places.lo; i < places.hi; ++i) values_[i] += other.values_[i];
      if (part.is_last()) largest_ = std::max(largest_, other.largest_);
    }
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
  return profiles([&](TileId tile, const ColumnSums& columns, const RowSums& rows, int) {
    const Kernels& kernels = resources_.kernels;
    const TargetBlock block = tiles_.block(tile, buffer);
    kernels.add_columns(block, columns);
    double largest = 0;
    for (int row = 0; row < block.box.v.size(); ++row) {
      largest = std::max(
          largest, kernels.add_parts_to_total(block.first + row * block.stride, block.box.x.size(),
                                              rows.scale, rows.high + row, rows.low + row));
    }
    return largest;
  });
}

std::vector<SpeciesProfiles> MomentSums::profiles(const SumTile& sum_tile) {
  const int threads = resources_.threads;
  // The sums are exact if no |f| passes `bound`.
  const auto sum_species = [&](int species, double bound) {
    const ExactSumScales scales = scales_for_lines(axes_.x, axes_.v[species], bound);
    std::vector<ProfileSums> sums;
    sums.reserve(threads);
    while (std::ssize(sums) < threads) sums.emplace_back(axes_.x.points, axes_.v[species].points);
    std::vector<TileId> tiles;
    for (TileId tile = 0; tile < tiles_.count(); ++tile) {
      if (tiles_.key(tile).species == species) tiles.push_back(tile);
    }
    parallel_for(threads, threads, [&](int share, int thread) {
      const FlushDenormals mode;
      sums[share].start();
      const Interval places = share_of(share, static_cast<int>(tiles.size()), threads);
      for (const TileId tile : std::span(tiles).subspan(places.lo, places.size())) {
        const ColumnSums columns =
            start_tile(tile, {.density = true, .flux = true, .norms = true}, thread);
        sums[share].add_tile(
            resources_.kernels, tiles_.box(tile), columns, scales,
            [&](const RowSums& rows) { return sum_tile(tile, columns, rows, thread); });
      }
    });
    parallel_for(threads, threads, [&](int index, int) {
      const FlushDenormals mode;
      sums.front().add(std::span(sums).subspan(1), {index, threads});
    });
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
