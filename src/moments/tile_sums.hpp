#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "base/types.hpp"
#include "kernels/kernels.hpp"
#include "moments/exact_sum_scales.hpp"
#include "moments/species_moments.hpp"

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

/// The moments that are kept for each column. Arrays of them are in this order.
inline constexpr std::array column_moments{&MomentSet::density, &MomentSet::flux,
                                           &MomentSet::second, &MomentSet::sourced};
template <typename Value>
using PerColumnMoment = std::array<Value, column_moments.size()>;

/// How many of them, from the first on, a run needs room for if it sums at `most` these.
[[nodiscard]] constexpr int column_moment_count(MomentSet most) { return most.second ? 4 : 2; }

/// The high parts of `SpeciesFlows::values`, and then the low parts.
inline constexpr int flow_parts = 2 * std::tuple_size_v<SpeciesFlows::Values>;

/// What one pass has added to a tile and taken from it, in sums of f. The arrays are on its
/// columns, and null if there is nothing.
struct TileFlowSums {
  struct Columns {
    const double* number = nullptr;
    const double* second = nullptr;
  };
  PerSide<WallFlow> walls = {};
  Columns sourced = {};
  Columns lost = {};
};

/// What a species has besides the sums of its columns.
struct SpeciesTotals {
  std::array<double, Totals::size> parts{};
  std::array<double, flow_parts> flows{};
  double least = infinity;
  /// The largest mean over a tile's rows of f, of v f, of |f| or its rms, and of a flow.
  SumSizes sizes;
};

/// Counts a rank's reductions. Sums of an earlier round are stale, and their own thread clears them
/// before it adds to them, so that a merge only reads.
using SumRound = std::int64_t;

/// The exact sums of the tiles that one thread has finished in a round.
class alignas(cache_line_bytes) TileSums {
 public:
  /// `columns` covers every tile that will be added. `scales` must outlive this object.
  TileSums(const Kernels& kernels, std::span<const ExactSumScales> scales, Interval columns,
           int tile_width, MomentSet most);

  /// Empty column sums for the next tile.
  [[nodiscard]] ColumnSums start_tile(MomentSet wanted, const double* velocity, int width);
  void finish_tile(SumRound round, int species, const Box& tile, const ColumnSums& sums);
  /// After `finish_tile`.
  void add_flows(int species, const Box& tile, const TileFlowSums& flows);

  /// The high parts of column moment n lie in row 2 n, and its low parts in the next.
  struct Rows {
    Interval columns;
    const double* first = nullptr;
    std::ptrdiff_t stride = 0;
  };
  /// Those of `columns` to which tiles were added in this round.
  [[nodiscard]] Rows rows(SumRound round, int species, Interval columns) const;
  void add_totals_to(SpeciesTotals& totals, SumRound round, int species) const;

 private:
  struct alignas(cache_line_bytes) Species {
    SumRound round = -1;
    Interval touched;
    /// Which rows are not all zero.
    MomentSet summed;
    Buffer rows;
    SpeciesTotals totals;
  };

  void clear(Species& of) const;
  /// Returns the largest mean of the values over the tile's rows.
  double add_columns(Species& of, int moment, const Box& tile, const double* values,
                     ExactSumScale scale) const;

  const Kernels& kernels_;
  std::span<const ExactSumScales> scales_;
  Interval columns_;
  std::ptrdiff_t stride_;
  std::ptrdiff_t tile_stride_;
  Buffer tile_columns_;
  std::vector<Species> species_;
};

/// Where the high parts of a first column go, and how far behind them the low parts. Null for a
/// moment that is not wanted.
struct MergedRows {
  PerColumnMoment<double*> high = {};
  std::ptrdiff_t low_offset = 0;
};

/// Writes the sum over `threads` of one species' `columns`.
void merge_columns(std::span<const TileSums> threads, SumRound round, int species, Interval columns,
                   const MergedRows& to);

}  // namespace vlasotile
