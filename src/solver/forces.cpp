#include "solver/forces.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/kernels.hpp"
#include "model/failures.hpp"
#include "model/largest_magnitude.hpp"

namespace vlasotile {
namespace {

double charge_over_mass(const Species& species) { return species.charge / species.mass; }

}  // namespace

Forces::Forces(const Case& setup, const StageSequence& stages, double work_done)
    : setup_(setup),
      stages_(stages),
      poisson_(setup.x, setup.field.coupling),
      moments_(setup.species.size()),
      field_(setup.x.points),
      external_(field_),
      scratch_(field_),
      later_external_(field_),
      accelerations_(setup.species.size(), field_),
      kicks_(setup.species.size(), Kicks{field_, field_}),
      peaks_(setup.species.size()),
      work_done_(work_done) {
  if (setup.field.external) drive_.emplace(*setup.field.external, setup.x);
}

void Forces::evaluate_drive(double time, std::vector<double>& values) {
  if (!drive_) return;
  drive_->evaluate(time, 0, values);
  if (std::isfinite(largest_magnitude(values))) return;
  const auto bad = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
  throw non_finite_external_field(setup_, time, static_cast<int>(bad - values.begin()), *bad);
}

void Forces::solve(StageIndex stage, std::span<const SpeciesMoments> moments) {
  const bool follows_solved = solved_ == stage - 1;
  solved_ = stage;
  const int columns = setup_.x.points;
  std::ranges::fill(scratch_, 0.0);
  for (std::size_t species = 0; species < moments.size(); ++species) {
    const double charge = setup_.species[species].charge;
    const std::span<const double> density = moments[species].density;
    for (int i = 0; i < columns; ++i) scratch_[i] += charge * density[i];
  }
  if (!std::isfinite(largest_magnitude(scratch_))) {
    throw non_finite_solution(setup_, stages_.step_before(stage + stages_.per_step() - 1));
  }
  poisson_.field(scratch_, field_);
  evaluate_drive(setup_.time.at(stages_.step_before(stage)) + stages_.times(stage).start,
                 external_);

  for (std::size_t species = 0; species < moments.size(); ++species) {
    const double ratio = charge_over_mass(setup_.species[species]);
    std::vector<double>& acceleration = accelerations_[species];
    for (int i = 0; i < columns; ++i) acceleration[i] = ratio * (field_[i] + external_[i]);
    moments_[species] = moments[species];
    moments_[species].acceleration = acceleration;
  }

  if (!follows_solved) return;
  work_done_ += work_of_prepared_stage_;
  // The second half of the trapezoid rule.
  if (setup_.scheme.method == Method::unsplit) work_done_ += setup_.time.dt / 2 * external_power();
}

void Forces::prepare_stage() {
  const double time = stages_.times(solved_.value_or(0)).kick;
  if (setup_.scheme.method == Method::unsplit) {
    prepare_unsplit();
    work_of_prepared_stage_ = time / 2 * external_power();
  } else {
    prepare_kick(time);
    work_of_prepared_stage_ = work_of_kick(time);
  }
  require_placeable_kicks(time);
}

void Forces::prepare_owed_kick() {
  const double time = stages_.kick_owed(stages_.step_before(solved_.value_or(0)));
  prepare_kick(time);
  require_placeable_kicks(time);
}

void Forces::prepare_kick(double time) {
  for (std::size_t species = 0; species < kicks_.size(); ++species) {
    const double cells_per_acceleration = -time / setup_.species[species].v.spacing();
    std::ranges::transform(accelerations_[species], kicks_[species].kick.begin(),
                           [=](double a) { return a * cells_per_acceleration; });
    peaks_[species] = largest_magnitude(accelerations_[species]);
  }
}

/// E1 = E0 - dt * coupling * (J - mean J). Without the mean, a beam would drive a uniform field.
void Forces::prepare_unsplit() {
  const int columns = setup_.x.points;
  const double dt = setup_.time.dt;
  std::ranges::fill(scratch_, 0.0);
  double mean_current = 0;
  for (std::size_t species = 0; species < moments_.size(); ++species) {
    const double charge = setup_.species[species].charge;
    for (int i = 0; i < columns; ++i) scratch_[i] += charge * moments_[species].flux[i];
  }
  for (const double current : scratch_) mean_current += current;
  mean_current /= columns;

  evaluate_drive(setup_.time.at(solved_.value_or(0) + 1), later_external_);
  const double rate = dt * setup_.field.coupling;
  for (int i = 0; i < columns; ++i) {
    scratch_[i] = field_[i] - rate * (scratch_[i] - mean_current) + later_external_[i];
  }
  const double later_peak_field = largest_magnitude(scratch_);

  for (std::size_t species = 0; species < kicks_.size(); ++species) {
    const double ratio = charge_over_mass(setup_.species[species]);
    const double cells_per_acceleration = -dt / 2 / setup_.species[species].v.spacing();
    Kicks& of = kicks_[species];
    for (int i = 0; i < columns; ++i) {
      of.kick[i] = ratio * scratch_[i] * cells_per_acceleration;
      of.earlier_kick[i] = accelerations_[species][i] * cells_per_acceleration;
    }
    // The foot moves in x with a1, and in v with the mean of a1 and the interpolated a0.
    const double later = std::abs(ratio) * later_peak_field;
    const double earlier =
        overshoot_of(setup_.scheme.degree) * largest_magnitude(accelerations_[species]);
    peaks_[species] = std::max((later + earlier) / 2, later);
  }
}

void Forces::require_placeable_kicks(double time) const {
  for (int species = 0; species < std::ssize(peaks_); ++species) {
    const double cells = peaks_[species] * std::abs(time) / setup_.species[species].v.spacing();
    const double shear = std::max(1.0, std::abs(shear_of(setup_, species, time)));
    if (cells * shear < max_displacement_cells) continue;
    const Step step = stages_.step_before(solved_.value_or(0));
    if (!std::isfinite(cells)) throw non_finite_solution(setup_, step);
    throw kick_too_long(setup_, species, step, cells * shear);
  }
}

std::vector<double> Forces::potential() {
  std::vector<double> values(field_.size());
  poisson_.potential(field_, values);
  return values;
}

double Forces::external_work() const {
  return work_done_ + work_of_kick(stages_.kick_owed(stages_.step_before(solved_.value_or(0))));
}

/// The flux grows from m1 to m1 + a t n during the kick, so its mean is m1 + a t n / 2.
double Forces::work_of_kick(double time) const {
  if (!drive_) return 0;
  double power = external_power();
  for (std::size_t species = 0; species < moments_.size(); ++species) {
    const SpeciesMoments& of = moments_[species];
    double sum = 0;
    for (std::size_t i = 0; i < external_.size(); ++i) {
      sum += external_[i] * of.acceleration[i] * of.density[i];
    }
    power += setup_.species[species].charge * sum * time / 2 * setup_.x.spacing();
  }
  return power * time;
}

double Forces::external_power() const {
  if (!drive_) return 0;
  double power = 0;
  for (std::size_t species = 0; species < moments_.size(); ++species) {
    double sum = 0;
    for (std::size_t i = 0; i < external_.size(); ++i)
      sum += external_[i] * moments_[species].flux[i];
    power += setup_.species[species].charge * sum;
  }
  return power * setup_.x.spacing();
}

}  // namespace vlasotile
