#pragma once

#include <array>
#include <vector>

#include "tests/kernels/problem.hpp"

namespace vlasotile {

/// The arrays behind a `ColumnSums`. They start at a value other than 0, since kernels add to them.
struct SumArrays {
  static constexpr double start = 0.25;

  explicit SumArrays(int width) : columns(width) { arrays.fill(std::vector(padded(width), start)); }

  [[nodiscard]] ColumnSums view(MomentSet wanted) {
    return {wanted,           velocity.data(),  arrays[0].data(),
            arrays[1].data(), arrays[2].data(), arrays[3].data(),
            arrays[4].data(), arrays[5].data(), arrays[6].data()};
  }

  /// All the arrays end to end, without their padding.
  [[nodiscard]] std::vector<double> joined() const {
    std::vector<double> all;
    for (const auto& sums : arrays) all.insert(all.end(), sums.begin(), sums.begin() + columns);
    return all;
  }

  int columns;
  std::vector<double> velocity = noise(Problem::rows, 6, 9);
  /// In the order of `ColumnSums`.
  std::array<std::vector<double>, 7> arrays;
};

/// The sets that the kernels fuse.
inline constexpr std::array usual_moments{MomentSet{}, MomentSet{.density = true},
                                          MomentSet{.density = true, .flux = true},
                                          MomentSet{.density = true, .flux = true, .norms = true}};

}  // namespace vlasotile
