#include "physics/kicks.hpp"

#include <algorithm>
#include <cmath>

#include "base/floating_point_modes.hpp"
#include "physics/failures.hpp"

namespace vlasotile {

Kicks::Kicks(const Case& setup, const OperatorList& example)
    : setup_(setup),
      kick_(setup.species.size(), std::vector<double>(example.empty() ? 0 : setup.x.points)),
      earlier_kick_(setup.species.size()),
      peaks_(setup.species.size()) {
  if (example.predicts_field()) earlier_kick_ = kick_;
}

void Kicks::find(const OperatorList& operators, Forces& forces) {
  const FlushDenormals mode;
  const double time = operators.time_in_v();
  if (operators.predicts_field()) {
    find_unsplit(time, forces);
  } else {
    find_split(time, forces);
  }

  for (int species = 0; species < std::ssize(peaks_); ++species) {
    const double cells = peaks_[species] * std::abs(time) / setup_.species[species].v.spacing();
    const double shear = std::max(1.0, std::abs(shear_of(setup_, species, time)));
    if (cells * shear < max_displacement_cells) continue;
    if (!std::isfinite(cells)) throw non_finite_solution(setup_, forces.step());
    throw kick_too_long(setup_, species, forces.step(), cells * shear);
  }
}

void Kicks::find_split(double time, const Forces& forces) {
  for (std::size_t species = 0; species < kick_.size(); ++species) {
    const std::span<const double> acceleration = forces.accelerations()[species];
    const double cells_per_acceleration = -time / setup_.species[species].v.spacing();
    std::ranges::transform(acceleration, kick_[species].begin(),
                           [=](double a) { return a * cells_per_acceleration; });
    peaks_[species] = largest_magnitude(acceleration);
  }
}

/// Half of the time is spent at the acceleration a0 of the stage's start, and half at a1 of its
/// end.
void Kicks::find_unsplit(double time, Forces& forces) {
  const std::span<const double> later_field = forces.predict_total_field();
  const double later_peak_field = largest_magnitude(later_field);
  for (std::size_t species = 0; species < kick_.size(); ++species) {
    const std::span<const double> acceleration = forces.accelerations()[species];
    const double ratio = setup_.species[species].charge_over_mass();
    const double cells_per_acceleration = -time / 2 / setup_.species[species].v.spacing();
    for (std::size_t i = 0; i < later_field.size(); ++i) {
      kick_[species][i] = ratio * later_field[i] * cells_per_acceleration;
      earlier_kick_[species][i] = acceleration[i] * cells_per_acceleration;
    }
    // The foot moves in x with a1, and in v with the mean of a1 and the interpolated a0.
    const double later = std::abs(ratio) * later_peak_field;
    const double earlier = overshoot_of(setup_.scheme.degree) * largest_magnitude(acceleration);
    peaks_[species] = std::max((later + earlier) / 2, later);
  }
}

}  // namespace vlasotile
