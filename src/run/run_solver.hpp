#pragma once

#include <memory>
#include <string>

#include "run/console.hpp"
#include "run/summary.hpp"
#include "solver/tiled_solver.hpp"

namespace vlasotile {

/// The solver of a run, tiled or the reference.
struct RunSolver {
  std::unique_ptr<Stepper> stepper;
  /// `stepper` as its concrete type; null for the reference solver.
  TiledSolver* tiled = nullptr;
  Simd simd = Simd::baseline;
  double setup_seconds = 0;
};

/// Collective. Checks that the machine can run the case, and sets the solver up at its first step.
/// Throws InputError on every rank.
[[nodiscard]] RunSolver make_solver(const Case& setup, const InitialCondition& initial,
                                    bool use_reference, const Communicator& ranks,
                                    Console& console);

/// One line on the ranks, threads, variant and tiles.
[[nodiscard]] std::string describe_solver(const RunSolver& solver, const Case& setup, int ranks);

/// Where each of this rank's threads has been seen to work; nowhere, if it has been less busy.
[[nodiscard]] std::vector<ProcessorSet> processors_seen(const RunSolver& solver,
                                                        double least_busy_seconds = 0);

/// Collective. Takes the slowest rank's times in `outcome`, and adds all that the solver knows.
[[nodiscard]] Summary summarise(const RunSolver& solver, Outcome outcome, const Case& setup,
                                const Communicator& ranks);

}  // namespace vlasotile
