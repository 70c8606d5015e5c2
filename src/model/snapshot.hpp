#pragma once

#include <functional>
#include <span>
#include <vector>

#include "case/case.hpp"
#include "grid/box.hpp"

namespace vlasotile {

/// One rank's share of one species' f. The ranks' boxes cover the grid exactly once.
struct LocalDistribution {
  /// Empty on a rank that owns nothing.
  Box box;
  /// Copies a part of `box` into a dense array. It must make no MPI call.
  std::function<void(const Box& part, std::span<double> values)> read;
};

/// The state at a whole step, with no kick owed. It is valid until its stepper is next used.
struct Snapshot {
  Step step = 0;
  /// Per species.
  std::vector<LocalDistribution> f;
  /// Per species. These and the fields are whole, and the same on every rank.
  std::vector<std::vector<double>> density;
  std::vector<double> field;
  std::vector<double> potential;
};

}  // namespace vlasotile
