#pragma once

#include <memory>
#include <span>
#include <vector>

#include "moments/species_moments.hpp"
#include "physics/drive.hpp"
#include "physics/field_model.hpp"
#include "physics/stage_sequence.hpp"

namespace vlasotile {

/// The field, the drive and each species' acceleration at the start of a stage. Every rank computes
/// the same bits. All arrays are per column. Throws RunError where a value is not finite.
class Forces {
 public:
  /// Solves for `stage`. `moments` is per species; it and the other arguments must outlive this.
  Forces(const Case& setup, const StageSequence& stages, std::span<const SpeciesMoments> moments,
         StageIndex stage);

  /// Solves for another stage, whose f the moments now describe.
  void solve(StageIndex stage);

  /// The last whole step before the stage that was solved.
  [[nodiscard]] Step step() const { return stages_.step_before(stage_); }
  [[nodiscard]] std::span<const SpeciesMoments> moments() const { return moments_; }
  [[nodiscard]] const FieldModel& field_model() const { return *field_model_; }
  [[nodiscard]] std::span<const double> external_field() const { return external_field_; }
  /// Per species, (charge / mass) (E + E_external).
  [[nodiscard]] std::span<const std::vector<double>> accelerations() const {
    return accelerations_;
  }

  /// E + E_external at the end of the solved stage, predicted from the flux at its start. Only for
  /// a method whose operators predict the field.
  [[nodiscard]] std::span<const double> predict_total_field();

 private:
  /// total = the sum over species of charge * moment.
  void weigh_by_charge(std::span<const double> SpeciesMoments::* moment,
                       std::vector<double>& total) const;

  const Case& setup_;
  const StageSequence& stages_;
  std::span<const SpeciesMoments> moments_;
  StageIndex stage_ = 0;
  std::unique_ptr<FieldModel> field_model_;
  Drive drive_;
  std::vector<double> charge_density_;
  std::span<const double> external_field_;
  std::vector<std::vector<double>> accelerations_;
  /// Empty unless the method predicts the field.
  std::vector<double> current_;
  std::vector<double> predicted_field_;
};

}  // namespace vlasotile
