#pragma once

#include "solver/integrator.hpp"
#include "solver/span.hpp"
#include "stepper/stepper.hpp"

namespace vlasotile {

/// A variant's ordering and threading of the verbs.
using Schedule = void (*)(Span&);

/// The fast solver. It cuts a run into spans for its schedule, and does between them all that
/// allocates or throws. It uses as many threads as OpenMP gives when it is made.
class TiledSolver final : public Stepper {
 public:
  /// Collective; `ranks` and `kernels` must outlive it. Throws on every rank.
  TiledSolver(Case setup, const Communicator& ranks, Schedule schedule, const Kernels& kernels,
              const InitialCondition& start = {});

  [[nodiscard]] Step step() const override { return integrator_.stages().step_before(stage_); }
  void advance_to(Step last, const StepListener& listener,
                  const PauseRequest& wants_pause = {}) override;
  [[nodiscard]] Snapshot snapshot() override { return integrator_.snapshot(step()); }
  [[nodiscard]] Profiles profiles() override { return integrator_.profiles(step()); }
  [[nodiscard]] Checkpoint checkpoint() const override { return integrator_.checkpoint(step()); }
  [[nodiscard]] std::vector<std::vector<double>> densities() override {
    return integrator_.densities();
  }
  [[nodiscard]] std::vector<SpeciesHealth> health() const override {
    return integrator_.f().health();
  }
  [[nodiscard]] std::uint64_t checksum() const override {
    return integrator_.f().checksum(source_buffer_of(stage_));
  }

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] Advector& advector() { return integrator_.advector(); }
  [[nodiscard]] Timeline& timeline() { return timeline_; }
  /// Collective. Returns this rank's seconds in each share so far; see `ShareLedger::seconds`.
  const ByShare<double>& settle_shares();

 private:
  /// Collective. Prepares the next stage, and returns a halo that covers its kicks.
  Halo& prepare_first_stage();
  /// Collective. Does what a span has left undone in the stage that ended it, and throws what it
  /// met there.
  void conclude(Span::Outcome outcome, const StepListener& listener);

  const Case setup_;
  const Resources resources_;
  const Layout layout_;
  Schedule schedule_;
  const WorkShares shares_;
  Timeline timeline_;
  Integrator integrator_;
  /// The next stage to run. Its field is solved.
  StageIndex stage_;
  StageIndex shares_settled_at_;
};

/// Collective. The layout that a solver made now would have. Throws InputError on every rank.
[[nodiscard]] Layout agreed_layout(const Case& setup, const Communicator& ranks);

/// The level that `wanted` means on these ranks: for `automatic`, the widest that all of them run.
/// Collective. Throws InputError on every rank if one cannot run it.
[[nodiscard]] Simd agreed_simd_level(Simd wanted, const Communicator& ranks);

}  // namespace vlasotile
