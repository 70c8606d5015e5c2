#pragma once

#include <array>
#include <limits>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "base/types.hpp"
#include "kernels/kernels.hpp"
#include "moments/exact_sum_scales.hpp"

namespace vlasotile {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Where the sums over a whole grid lie in an array, each as its high part followed by its low
/// part.
struct Totals {
  static constexpr int second = 0;
  static constexpr int absolute = 2;
  static constexpr int square = 4;
  static constexpr int entropy = 6;
  static constexpr int size = 8;
};

/// Where one species' sums are collected. Rows hold the columns in `columns`.
struct SumDestination {
  Interval columns;
  /// A row of high parts, then a row of low parts.
  double* density = nullptr;
  double* flux = nullptr;
  double* totals = nullptr;
  double* least = nullptr;
  /// Raised to the largest mean over a tile's rows of f, of v f, and of |f| or its rms.
  SumSizes* sizes = nullptr;
};

/// The exact sums of the tiles that one thread has finished in a stage.
class alignas(cache_line_bytes) TileSums {
 public:
  /// `columns` covers every tile that will be added. `scales` must outlive this object.
  TileSums(const Kernels& kernels, std::span<const ExactSumScales> scales, Interval columns,
           int tile_width);

  /// Empty column sums for the next tile.
  [[nodiscard]] ColumnSums start_tile(MomentSet wanted, const double* velocity, int width);
  void finish_tile(int species, const Box& tile, const ColumnSums& sums);

  /// Adds a species' sums to `to`, and resets them to zero.
  void move_into(int species, MomentSet wanted, const SumDestination& to);

 private:
  struct alignas(cache_line_bytes) Species {
    SumSizes sizes;
    Interval touched;
    /// The rows of SumDestination::density, then those of flux.
    std::vector<double> parts;
    std::array<double, Totals::size> totals{};
    double least = 0;
  };

  const Kernels& kernels_;
  std::span<const ExactSumScales> scales_;
  Interval columns_;
  std::ptrdiff_t tile_stride_;
  Buffer tile_columns_;
  std::vector<Species> species_;
};

}  // namespace vlasotile
