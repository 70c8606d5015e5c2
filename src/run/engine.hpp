#pragma once

#include <memory>
#include <string>

#include "comm/communicator.hpp"
#include "model/stepper.hpp"
#include "run/console.hpp"
#include "run/summary.hpp"
#include "solver/tiled_solver.hpp"

namespace vlasotile {

/// The solver that a run uses, tiled or the reference, and what is to be said of it.
class Engine {
 public:
  /// Collective. Throws InputError on every rank.
  Engine(const Case& setup, const InitialCondition& start, bool use_reference,
         const Communicator& ranks, Console& console);

  [[nodiscard]] Stepper& stepper() const { return *stepper_; }
  /// Not for the reference solver.
  [[nodiscard]] const Timeline& timeline() const { return tiled_->timeline(); }
  /// One line on the ranks, threads, variant and tiles.
  [[nodiscard]] std::string description() const;
  /// Collective. `outcome` gains the checksum, the phases, the set-up time and the memory.
  [[nodiscard]] Summary summarise(Outcome outcome) const;

 private:
  void start_tiled_solver(const InitialCondition& start, Console& console);

  const Case& setup_;
  const Communicator& ranks_;
  double setup_seconds_ = 0;
  Simd simd_ = Simd::baseline;
  std::unique_ptr<Stepper> stepper_;
  /// The same object, unless it is the reference.
  TiledSolver* tiled_ = nullptr;
};

}  // namespace vlasotile
