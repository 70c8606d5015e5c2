#include "physics/drive.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/array_reductions.hpp"
#include "base/floating_point_modes.hpp"
#include "physics/failures.hpp"
#include "physics/forces.hpp"

namespace vlasotile {

Drive::Drive(const Case& setup) : setup_(setup), values_(setup.x.points) {
  if (!setup.field.external) return;
  formula_.emplace(*setup.field.external, setup.x);
  previous_values_ = values_;
}

std::span<const double> Drive::at(double time) {
  if (!formula_ || time == time_) return values_;
  std::vector<double>& fresh = previous_values_;
  formula_->evaluate(time, 0, fresh);
  if (!std::isfinite(largest_magnitude(fresh))) {
    const auto bad =
        std::ranges::find_if(fresh, [](double value) { return !std::isfinite(value); });
    throw non_finite_external_field(setup_, time, static_cast<int>(bad - fresh.begin()), *bad);
  }
  time_ = time;
  values_.swap(fresh);
  return values_;
}

DriveWork::DriveWork(const Case& setup, const Forces& forces, const OperatorList& operators,
                     double done)
    : setup_(setup),
      forces_(forces),
      is_driven_(setup.field.external.has_value()),
      done_(done),
      of_this_stage_(work_of(operators)) {}

void DriveWork::enter_stage(const OperatorList& operators) {
  const FlushDenormals mode;
  done_ += of_this_stage_.from_start;
  if (of_this_stage_.end_weight != 0) done_ += of_this_stage_.end_weight * power();
  of_this_stage_ = work_of(operators);
}

double DriveWork::including(const OperatorList& owed) const {
  const FlushDenormals mode;
  return done_ + work_of(owed).from_start;
}

DriveWork::Work DriveWork::work_of(const OperatorList& operators) const {
  if (!is_driven_) return {};
  const FlushDenormals mode;
  const double time = operators.time_in_v();
  const double later = operators.time_in_later_field();
  // The trapezoid rule, where the field changes while it accelerates.
  return later == 0 ? Work{work_of_kick(time), 0} : Work{(time - later) * power(), later};
}

/// The flux grows from m1 to m1 + a t n during the kick, so its mean is m1 + a t n / 2.
double DriveWork::work_of_kick(double time) const {
  const std::span<const double> external = forces_.external_field();
  double mean_power = power();
  for (std::size_t species = 0; species < setup_.species.size(); ++species) {
    const std::span<const double> acceleration = forces_.accelerations()[species];
    const std::span<const double> density = forces_.moments()[species].density;
    double sum = 0;
    for (std::size_t i = 0; i < external.size(); ++i)
      sum += external[i] * acceleration[i] * density[i];
    mean_power += setup_.species[species].charge * sum * time / 2 * setup_.x.spacing();
  }
  return mean_power * time;
}

/// Adds column by column. `dot` adds in another order, which would give the work other last bits.
double DriveWork::power() const {
  const std::span<const double> external = forces_.external_field();
  double sum = 0;
  for (std::size_t species = 0; species < setup_.species.size(); ++species) {
    const std::span<const double> flux = forces_.moments()[species].flux;
    sum += setup_.species[species].charge *
           std::inner_product(external.begin(), external.end(), flux.begin(), 0.0);
  }
  return sum * setup_.x.spacing();
}

}  // namespace vlasotile
