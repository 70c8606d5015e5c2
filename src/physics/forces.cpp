#include "physics/forces.hpp"

#include <algorithm>
#include <cmath>

#include "base/floating_point_modes.hpp"
#include "physics/failures.hpp"

namespace vlasotile {

Forces::Forces(const Case& setup, const StageSequence& stages,
               std::span<const SpeciesMoments> moments, StageIndex stage)
    : setup_(setup),
      stages_(stages),
      moments_(moments),
      field_model_(make_spectral_field(setup.x, setup.field.coupling)),
      drive_(setup),
      charge_density_(setup.x.points),
      accelerations_(moments.size(), charge_density_),
      current_(stages.operators_of(stage).predicts_field() ? setup.x.points : 0),
      predicted_field_(current_) {
  solve(stage);
}

void Forces::weigh_by_charge(std::span<const double> SpeciesMoments::* moment,
                             std::vector<double>& total) const {
  std::ranges::fill(total, 0.0);
  for (std::size_t species = 0; species < moments_.size(); ++species) {
    const double charge = setup_.species[species].charge;
    const std::span<const double> values = moments_[species].*moment;
    for (std::size_t i = 0; i < values.size(); ++i) total[i] += charge * values[i];
  }
}

void Forces::solve(StageIndex stage) {
  const FlushDenormals mode;
  stage_ = stage;
  weigh_by_charge(&SpeciesMoments::density, charge_density_);
  if (!std::isfinite(largest_magnitude(charge_density_))) {
    throw non_finite_solution(setup_, stages_.step_before(stage + stages_.per_step() - 1));
  }
  field_model_->solve(charge_density_);
  external_field_ = drive_.at(stages_.start_time(stage));

  const std::span<const double> field = field_model_->field();
  for (std::size_t species = 0; species < moments_.size(); ++species) {
    const double ratio = setup_.species[species].charge_over_mass();
    std::vector<double>& acceleration = accelerations_[species];
    for (std::size_t i = 0; i < field.size(); ++i)
      acceleration[i] = ratio * (field[i] + external_field_[i]);
  }
}

std::span<const double> Forces::predict_total_field() {
  const FlushDenormals mode;
  weigh_by_charge(&SpeciesMoments::flux, current_);
  field_model_->predict(current_, stages_.operators_of(stage_).time_in_x(), predicted_field_);
  const std::span<const double> external = drive_.at(stages_.start_time(stage_ + 1));
  for (std::size_t i = 0; i < external.size(); ++i) predicted_field_[i] += external[i];
  return predicted_field_;
}

}  // namespace vlasotile
