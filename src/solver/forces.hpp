#pragma once

#include <optional>
#include <span>
#include <vector>

#include "field/poisson.hpp"
#include "model/moments.hpp"
#include "solver/stages.hpp"

namespace vlasotile {

/// How far a stage moves each column of one species in v, in cells; see `Advection`.
struct Kicks {
  std::vector<double> kick;
  std::vector<double> earlier_kick;
};

/// The field before a stage, and what follows from it. Every rank computes the same bits. Methods
/// throw RunError where a value is not finite.
class Forces {
 public:
  /// `work_done` is what the external field has done to the f that it will first see.
  Forces(const Case& setup, const StageSequence& stages, double work_done = 0);

  /// Finds the field before `stage` from the moments of its f, which must stay valid. If the stage
  /// before it was the last one solved, that stage's external work is counted.
  void solve(StageIndex stage, std::span<const SpeciesMoments> moments);
  /// Finds the kicks of the solved stage.
  void prepare_stage();
  /// Replaces the kicks with the one that is owed.
  void prepare_owed_kick();

  [[nodiscard]] std::span<const double> field() const { return field_; }
  [[nodiscard]] std::vector<double> potential();
  /// With the accelerations filled in.
  [[nodiscard]] std::span<const SpeciesMoments> moments() const { return moments_; }
  /// Up to the solved step, the kick that is owed included.
  [[nodiscard]] double external_work() const;
  /// The same without that kick.
  [[nodiscard]] double work_done() const { return work_done_; }

  [[nodiscard]] const Kicks& kicks(int species) const { return kicks_[species]; }
  /// Per species, a bound on the acceleration along the characteristics of the prepared kicks.
  [[nodiscard]] std::span<const double> peak_accelerations() const { return peaks_; }

 private:
  void evaluate_drive(double time, std::vector<double>& values);
  void prepare_kick(double time);
  void prepare_unsplit();
  void require_placeable_kicks(double time) const;
  /// What the external field does in a kick of this length, and the rate at which it works.
  [[nodiscard]] double work_of_kick(double time) const;
  [[nodiscard]] double external_power() const;

  const Case& setup_;
  const StageSequence& stages_;
  PoissonSolver poisson_;
  std::optional<FormulaEvaluator> drive_;

  std::optional<StageIndex> solved_;
  std::vector<SpeciesMoments> moments_;
  std::vector<double> field_;
  std::vector<double> external_;
  /// The charge density; under `unsplit` then the current, and the field a step later.
  std::vector<double> scratch_;
  std::vector<double> later_external_;
  std::vector<std::vector<double>> accelerations_;
  std::vector<Kicks> kicks_;
  std::vector<double> peaks_;
  double work_done_;
  double work_of_prepared_stage_ = 0;
};

}  // namespace vlasotile
