#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "halo/tile_store.hpp"

namespace vlasotile {

/// Copies the local pieces of one tile's window into its ghost buffer, for one kind of stage.
///
/// A window is planned for the largest kick of either sign, but a column reads only the rows that
/// its own kick reaches. The copies are made before the field is known. So each strip of columns
/// copies the rows that its last kicks foretell, and is topped up if the field proves them wrong.
class GhostCopies {
 public:
  /// A piece, its rows in the window, and the place of its dense copy.
  struct Copy {
    TargetBlock from;
    Interval rows;
    double* to;
    /// A mirrored piece is always copied whole.
    bool is_mirrored = false;
  };

  GhostCopies() = default;
  /// The first `copy` takes all rows, and so does every other unless it `follows_kicks`.
  GhostCopies(std::span<const Copy> pieces, bool follows_kicks);

  [[nodiscard]] bool empty() const { return strips_.empty(); }
  [[nodiscard]] bool follows_kicks() const { return follows_kicks_; }
  /// Returns the number of values copied.
  [[nodiscard]] std::int64_t copy() const;
  /// After `copy`, once the kicks are known: copies the rows that it has left out wrongly, and
  /// returns the number of their values. rows_read(columns) gives the rows of the window that are
  /// read in these columns of the grid.
  [[nodiscard]] std::int64_t complete(const std::function<Interval(Interval)>& rows_read);

 private:
  struct Strip {
    TargetBlock from;
    double* to;
    std::ptrdiff_t to_stride;
    bool is_mirrored;
    /// Rows of the window: all the strip's, those that `copy` takes, and those that the kernel read
    /// in these columns the last time.
    Interval rows;
    Interval foretold;
    Interval read = {};

    [[nodiscard]] std::int64_t copy(Interval wanted_rows) const;
  };

  /// If they follow the kicks, those of the same columns are adjacent.
  std::vector<Strip> strips_;
  bool follows_kicks_ = false;
};

}  // namespace vlasotile
