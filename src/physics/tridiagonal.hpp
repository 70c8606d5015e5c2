#pragma once

#include <span>
#include <vector>

namespace vlasotile {

/// lower[i] x[i - 1] + diagonal[i] x[i] + upper[i] x[i + 1] = right[i]. It is solved without
/// pivoting, and so should be diagonally dominant by rows or by columns.
class TridiagonalSystem {
 public:
  /// In a cyclic system the indices go around the ends. Otherwise the first `lower` and the last
  /// `upper` are not used.
  TridiagonalSystem(int size, bool is_cyclic)
      : lower(size), diagonal(size), upper(size), right(size), spike_(is_cyclic ? size : 0) {}

  /// Returns x, which takes the place of `right`. Spoils the matrix, and allocates nothing.
  std::span<double> solve();

  std::vector<double> lower;
  std::vector<double> diagonal;
  std::vector<double> upper;
  std::vector<double> right;

 private:
  template <bool HasSpike>
  void eliminate(int first);

  /// In a cyclic system, how the other unknowns depend on the first.
  std::vector<double> spike_;
};

}  // namespace vlasotile
