#pragma once

#include <memory>
#include <optional>

#include "comm/communicator.hpp"
#include "kernels/kernels.hpp"
#include "model/stepper.hpp"
#include "solver/halo_plans.hpp"
#include "solver/span.hpp"

namespace vlasotile {

/// A variant's ordering and threading of the verbs.
using Schedule = void (*)(Span&);

/// The fast solver. It cuts a run into spans for its schedule, and does between them all that
/// allocates or throws. It uses as many threads as OpenMP offers when it is made.
class TiledSolver final : public Stepper {
 public:
  /// Collective; `ranks` and `kernels` must outlive it. Throws InputError on every rank.
  TiledSolver(const Case& setup, const Communicator& ranks, Schedule schedule,
              const Kernels& kernels, const InitialCondition& start = {});
  ~TiledSolver() override;

  [[nodiscard]] Step step() const override;
  [[nodiscard]] Snapshot snapshot() override;
  [[nodiscard]] Profiles profiles() override;
  [[nodiscard]] Checkpoint checkpoint() const override;
  [[nodiscard]] std::vector<SpeciesHealth> health() const override;
  [[nodiscard]] std::uint64_t checksum() const override;

  [[nodiscard]] const Layout& layout() const;
  /// Those for the present field bound.
  [[nodiscard]] const HaloPlans& plans() const;
  /// The halo sends of this rank in a step, under the last plans that could be built.
  struct Traffic {
    std::int64_t messages = 0;
    std::int64_t bytes = 0;
  };
  [[nodiscard]] Traffic traffic() const { return traffic_; }
  /// How often the field has passed its bound.
  [[nodiscard]] int rebuilds() const { return rebuilds_; }
  [[nodiscard]] const Timeline& timeline() const;
  [[nodiscard]] Timeline& timeline();

 private:
  void advance(Step last, const StepListener& listener, const PauseRequest& wants_pause) override;
  /// Prepares the next stage's kicks, and plans that reach as far.
  void prepare_span();
  void rethrow_any_failure() const;
  /// The buffer that holds f with no kick owed, after that has been applied if need be.
  [[nodiscard]] int whole_step_buffer();
  void apply_owed_kick();

  std::unique_ptr<SolverState> state_;
  Schedule schedule_;
  int rebuilds_ = 0;
  Traffic traffic_;
  /// The step whose kicked f is in the spare buffer.
  std::optional<Step> kicked_step_;
};

/// Collective. The layout that a solver made now would have. Throws InputError on every rank.
[[nodiscard]] Layout agreed_layout(const Case& setup, const Communicator& ranks);

/// The level that `wanted` means on these ranks: for `automatic`, the widest that all of them run.
/// Collective. Throws InputError on every rank if one cannot run it.
[[nodiscard]] Simd agreed_simd_level(Simd wanted, const Communicator& ranks);

}  // namespace vlasotile
