#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "stepper/stepper.hpp"

// Short runs in memory, for the checks of --self-test to compare.

namespace vlasotile::self_test {

using Overrides = std::vector<std::string>;

/// A warm plasma with a strong density perturbation, for 4 steps. The tiles do not divide the grid
/// evenly. The grid grows with `workers`, the threads of all ranks, to give them tiles.
[[nodiscard]] Case sample_case(int workers, const Overrides& overrides);

/// One rank's part of one species' f, row by row.
struct OwnedValues {
  Box box;
  std::vector<double> values;
};

struct RunResult {
  std::uint64_t checksum = 0;
  /// On the root rank.
  std::vector<Diagnostics> rows;
  /// The values of all those rows.
  std::vector<double> numbers;
  /// Per species, at the last step.
  std::vector<OwnedValues> f;
};

/// Collective. Runs the case's variant with the kernels of `level`.
[[nodiscard]] RunResult run_tiled(const Case& setup, Simd level, const Communicator& ranks);
/// `run_tiled` on one thread of this rank alone.
[[nodiscard]] RunResult run_on_one_thread(const Case& setup, Simd level);
[[nodiscard]] RunResult run_reference(const Case& setup);

}  // namespace vlasotile::self_test
