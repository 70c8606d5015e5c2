#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "kernels/dispatch.hpp"
#include "solver/tiled_solver.hpp"
#include "variants/table.hpp"

/// Small runs, in process, for the tests that compare one way of running with another.
namespace vlasotile::trial {

using Overrides = std::vector<std::string>;

[[nodiscard]] Overrides operator+(Overrides first, const Overrides& second);
[[nodiscard]] std::string joined(const Overrides& overrides);

/// A drifting plasma with a strong ripple, on 48 x 40 points in tiles of 16 x 8, for 6 steps.
[[nodiscard]] Case small_case(const Overrides& overrides);

/// Cases that each strain the solver in another way; the second half repeats them with the local
/// field solver.
struct Scenario {
  std::string name;
  Overrides overrides;
  bool outgrows_bound = false;
};
[[nodiscard]] const std::vector<Scenario>& scenarios();
/// Likewise for walls, sources, sinks and Boltzmann electrons.
[[nodiscard]] const std::vector<Scenario>& bounded_scenarios();
/// Likewise for collisions and `scheme.positive`.
[[nodiscard]] const std::vector<Scenario>& collisional_scenarios();

/// The table's, but for any that this OpenMP runtime cannot run on every number of threads.
[[nodiscard]] std::vector<Variant> runnable_variants();
/// `threads`, but two in place of one where a team of one would mislead ThreadSanitizer.
[[nodiscard]] int team_size_for(const Variant& variant, int threads);

struct Result {
  std::uint64_t checksum = 0;
  /// On the root rank.
  std::vector<Diagnostics> rows;
  /// The `values_of` each.
  std::vector<std::vector<double>> values;
  /// The last snapshot: every species' f, end to end.
  std::vector<double> f;
  /// Its field, potential and densities, end to end.
  std::vector<double> along_x;
  int rebuilds = 0;
};

/// Collective. Steps to the end, and takes the snapshots that the case asks for on the way.
[[nodiscard]] Result run_to_end(Stepper& stepper, const Case& setup, const Communicator& ranks);

/// The kernels that the case asks for.
[[nodiscard]] const Kernels& kernels_of(const Case& setup);
/// Collective. A solver with the case's variant, on `team_size_for` that many threads.
[[nodiscard]] TiledSolver make_solver(const Case& setup, const Communicator& ranks, int threads,
                                      const Kernels* kernels = nullptr);
[[nodiscard]] Result run_tiled(const Case& setup, const Communicator& ranks, int threads,
                               const Kernels* kernels = nullptr);

/// Every number of a row, in a fixed order.
[[nodiscard]] std::vector<double> values_of(const Case& setup, const Diagnostics& row);

/// Collective. Fails the test unless `result` has the bits that `blocking-forloop` gives for
/// `physics` on one thread of one rank.
void expect_serial_bits(const Result& result, const Overrides& physics, const Communicator& ranks);

}  // namespace vlasotile::trial
