#include "physics/boltzmann_field.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/array_reductions.hpp"
#include "physics/boltzmann_electrons.hpp"

namespace vlasotile {
namespace {

/// Up to here a step needs no damping, and `small_exp` is exact to rounding.
constexpr double small_step = 1.0 / 16;
/// From far above the solution, an iteration comes down by about T.
constexpr int most_iterations = 1000;

/// Taylor's series, which unlike std::exp is vectorised.
double small_exp(double x) {
  const double x2 = x * x;
  const double low = (1.0 / 2 + x * (1.0 / 6)) + x2 * (1.0 / 24 + x * (1.0 / 120));
  const double high = (1.0 / 720 + x * (1.0 / 5040)) + x2 * (1.0 / 40320);
  return 1 + (x + x2 * (low + x2 * x2 * high));
}

}  // namespace

BoltzmannField::BoltzmannField(const Case& setup, double density, const ColumnGroups& groups,
                               std::span<const double> potential)
    : setup_(setup),
      model_(setup.boltzmann.value()),
      density_(density),
      points_(setup.x.points),
      charge_(groups),
      has_start_(!potential.empty()),
      is_solved_(has_start_),
      potential_(potential.begin(), potential.end()),
      electrons_(points_ + 2),
      curvature_(points_ + 2),
      newton_(setup.walls ? points_ + 2 : points_, !setup.walls),
      whole_field_(points_) {
  potential_.resize(points_ + 2);
  find_electrons();
  BoltzmannField::cover({groups.own_columns(), groups.own_columns()});
}

void BoltzmannField::cover(const ColumnWindow& window) {
  window_ = window;
  field_.resize(window.cells.size());
}

std::span<double> BoltzmannField::charge_density() { return charge_.own(); }

void BoltzmannField::add_summaries(std::vector<GroupSum*>& summaries) {
  charge_.start();
  summaries.push_back(&charge_);
}

void BoltzmannField::find_electrons() {
  std::ranges::transform(potential_, electrons_.begin(), [&](double potential) {
    return electron_density(model_, density_, potential);
  });
}

void BoltzmannField::find_curvature() {
  const double scale = setup_.field.coupling * setup_.x.spacing() * setup_.x.spacing();
  const double* rho = charge_.whole().data();
  for (int i = 0; i < points_; ++i) curvature_[i + 1] = scale * (rho[i] - electrons_[i + 1]);
  curvature_.front() = curvature_[setup_.walls ? 1 : points_];
  curvature_.back() = curvature_[setup_.walls ? points_ : 1];
  if (setup_.walls) return;
  potential_.front() = potential_[points_];
  potential_.back() = potential_[1];
  electrons_.front() = electrons_[points_];
  electrons_.back() = electrons_[1];
}

void BoltzmannField::linearise(const PerSide<WallCondition>& walls) {
  const double dx = setup_.x.spacing();
  const double* phi = potential_.data();
  const double* curvature = curvature_.data();
  // The derivative of the curvature by phi is -(fixed + varying * electrons).
  const double scale = setup_.field.coupling * dx * dx / model_.temperature;
  const double fixed = is_linear() ? scale * density_ : 0;
  const double varying = is_linear() ? 0 : scale;
  const auto screening = [=, electrons = electrons_.data()](int place) {
    return fixed + varying * electrons[place];
  };

  const int first_row = setup_.walls ? 1 : 0;
  const int points = points_;
  double* const lower = newton_.lower.data() + first_row;
  double* const diagonal = newton_.diagonal.data() + first_row;
  double* const upper = newton_.upper.data() + first_row;
  double* const right = newton_.right.data() + first_row;
  for (int i = 0; i < points; ++i) {
    lower[i] = screening(i) * (1.0 / 12) - 1;
    diagonal[i] = 2 + screening(i + 1) * (10.0 / 12);
    upper[i] = screening(i + 2) * (1.0 / 12) - 1;
  }
  for (int i = 0; i < points; ++i) {
    right[i] = (phi[i] - phi[i + 1]) + (phi[i + 2] - phi[i + 1]) +
               (curvature[i] + 10 * curvature[i + 1] + curvature[i + 2]) * (1.0 / 12);
  }
  if (!setup_.walls) return;

  for (const int side : both_sides) {
    const int wall = side * (points + 1);
    const int cell = wall + inward(side);
    std::vector<double>& outward = side == left_side ? newton_.lower : newton_.upper;
    std::vector<double>& inward_of = side == left_side ? newton_.upper : newton_.lower;
    // The ghost is 2 phi_wall - phi_cell - curvature_cell / 4.
    newton_.right[cell] += (phi[wall] - phi[cell]) - curvature[cell] / 4;
    newton_.diagonal[cell] = 3 + screening(cell) * (2.0 / 3);
    outward[cell] = -2;

    const WallCondition& condition = walls[side];
    const double of_electrons = condition.field_per_electron == 0
                                    ? 0
                                    : dx * condition.field_per_electron * electrons_[wall];
    newton_.diagonal[wall] = 2 + of_electrons / model_.temperature;
    inward_of[wall] = condition.gives_potential ? 0 : screening(cell) / 4 - 2;
    newton_.right[wall] = condition.gives_potential
                              ? 0
                              : dx * inward(side) * condition.value - of_electrons -
                                    2 * (phi[wall] - phi[cell]) + curvature[cell] / 4;
  }
}

void BoltzmannField::take_small_step(std::span<const double> step) {
  const double per_temperature = 1 / model_.temperature;
  double* const phi = potential_.data() + (setup_.walls ? 0 : 1);
  double* const electrons = electrons_.data() + (setup_.walls ? 0 : 1);
  for (std::size_t i = 0; i < step.size(); ++i) {
    phi[i] += step[i];
    electrons[i] *= small_exp(step[i] * per_temperature);
  }
}

void BoltzmannField::take_damped_step(std::span<const double> step,
                                      const PerSide<WallCondition>& walls) {
  const double temperature = model_.temperature;
  const double critical = critical_potential(setup_, density_, charge_.whole());
  double* const phi = potential_.data() + (setup_.walls ? 0 : 1);
  for (std::size_t i = 0; i < step.size(); ++i) {
    const bool is_wall = setup_.walls && (i == 0 || i + 1 == step.size());
    const bool has_exponential =
        !is_wall || walls[i == 0 ? left_side : right_side].field_per_electron != 0;
    const bool is_damped = has_exponential && !is_linear();
    phi[i] =
        is_damped ? damped_potential(phi[i], step[i], critical, temperature) : phi[i] + step[i];
  }
  find_electrons();
}

void BoltzmannField::iterate(const PerSide<WallCondition>& walls) {
  require_charge_to_balance(setup_, charge_.whole(), walls);
  if (!std::exchange(has_start_, true) && !is_linear()) {
    std::ranges::fill(potential_, critical_potential(setup_, density_, charge_.whole()));
    find_electrons();
  }
  for (const int side : wall_sides(setup_)) {
    if (walls[side].gives_potential)
      potential_[side == left_side ? 0 : points_ + 1] = walls[side].value;
  }
  const double temperature = model_.temperature;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    find_curvature();
    linearise(walls);
    const std::span<const double> step = newton_.solve();
    const double largest = largest_magnitude(step);
    if (!std::isfinite(largest)) break;
    if (is_linear()) return take_damped_step(step, walls);
    if (largest <= small_step * temperature) {
      take_small_step(step);
    } else {
      take_damped_step(step, walls);
    }
    // The electrons are found anew, so that they follow from phi alone and a restart has them.
    if (is_last_step(setup_, largest, charge_.whole(), potential_,
                     std::span(electrons_).subspan(1, points_)))
      return find_electrons();
  }
  throw no_boltzmann_solution();
}

void BoltzmannField::differentiate(const PerSide<WallCondition>& walls) {
  find_curvature();
  const double dx = setup_.x.spacing();
  const double* phi = potential_.data();
  const double* curvature = curvature_.data();
  double* const field = whole_field_.data();
  const double half_per_dx = 1 / (2 * dx);
  for (int i = 0, points = points_; i < points; ++i) {
    field[i] =
        ((phi[i] - phi[i + 2]) + (curvature[i] - curvature[i + 2]) * (1.0 / 6)) * half_per_dx;
  }
  if (!setup_.walls) return;
  for (const int side : both_sides) {
    const int wall = side * (points_ + 1);
    const int cell = wall + inward(side);
    const double to_ghost = (phi[wall] - phi[cell]) - curvature[cell] / 4;
    field[cell - 1] += inward(side) * to_ghost * half_per_dx;
    const bool is_given = !walls[side].gives_potential && !(*setup_.walls)[side].floats();
    at_walls_[side] = {phi[wall], is_given
                                      ? walls[side].value
                                      : inward(side) * (to_ghost + (phi[wall] - phi[cell])) / dx};
  }
}

bool BoltzmannField::solve(const PerSide<WallCondition>& walls) {
  if (!std::isfinite(largest_magnitude(charge_.whole()))) return false;
  if (!is_solved_) iterate(walls);
  is_solved_ = true;
  differentiate(walls);
  return true;
}

double BoltzmannField::field_bound() const { return largest_magnitude(whole_field_); }

void BoltzmannField::find_field(Part part) {
  for_each_image(window_.cells_of(part), points_, [&](int first_cell, Interval columns) {
    std::copy_n(&whole_field_[columns.lo], columns.size(), &field_[first_cell - window_.cells.lo]);
  });
}

void BoltzmannField::find_potential(std::span<double> potential) {
  std::copy_n(potential_.begin() + 1 + window_.own.lo, window_.own.size(), potential.begin());
}

}  // namespace vlasotile
