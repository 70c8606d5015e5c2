#include "physics/local_field.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/array_reductions.hpp"

namespace vlasotile {
namespace {

/// c_k, which cancel the Euler-Maclaurin terms of the trapezoid rule up to dx^6.
constexpr std::array<double, LocalField::margin> corrections{-7843.0 / 120960, 211.0 / 15120,
                                                             -191.0 / 120960};

/// The weights of the first cells' rho in a wall's term, which is W in docs/bounded.md.
constexpr std::array<double, LocalField::margin> wall_weights{
    1.0 / 24 + 3 * 17.0 / 5760 + 10 * 367.0 / 967680, -3 * (17.0 / 5760 + 5 * 367.0 / 967680),
    5 * 367.0 / 967680};

/// (1/12 - d^2/240 + 31 d^4/60480) rho, where d^2 is the second difference: what the double
/// integral of rho has beyond its double sum.
double double_integral_correction(const double* rho) {
  const double near = rho[-1] + rho[1];
  const double fourth = (rho[-2] + rho[2]) - 4 * near + 6 * rho[0];
  return rho[0] / 12 - (near - 2 * rho[0]) / 240 + 31 * fourth / 60480;
}

ExactParts least_of(ExactParts a, ExactParts b) {
  return {std::min(a.high, b.high), std::min(a.low, b.low)};
}
ExactParts most_of(ExactParts a, ExactParts b) {
  return {std::max(a.high, b.high), std::max(a.low, b.low)};
}

}  // namespace

void LocalField::Summary::append(const Summary& next) {
  least_sum = least_of(least_sum, charge + next.least_sum);
  most_sum = most_of(most_sum, charge + next.most_sum);
  charge += next.charge;
  moment += next.moment;
  largest_charge = std::max(largest_charge, next.largest_charge);
}

LocalField::LocalField(const Axis& x, bool is_periodic, double coupling, Interval own_columns,
                       int most_parts)
    : x_(x), is_periodic_(is_periodic), coupling_(coupling), parts_(most_parts) {
  cover({own_columns, own_columns});
}

void LocalField::cover(const ColumnWindow& window) {
  window_ = window;
  charge_.resize(window.cells.size() + 2 * margin);
  field_.resize(window.cells.size());
}

void LocalField::set_charge_bound(double bound) {
  charge_bound_ = bound;
  // No sum here passes three times that of the whole axis, and a scale has room for four.
  scale_ = scale_for(bound, x_.points);
  last_mean_ = ExactParts::of(std::clamp(mean_high_ + mean_rest_, -bound, bound), scale_);
}

std::span<double> LocalField::charge_density() {
  return {charge_at(window_.own.lo), static_cast<std::size_t>(window_.own.size())};
}

void LocalField::take_charge(Part part) {
  const Interval columns = part.of(window_.own);
  Summary sums;
  // The terms of a block are found side by side, and only their running sum one after the other.
  constexpr int block_columns = 64;
  for (int first = columns.lo; first < columns.hi; first += block_columns) {
    const int count = std::min(block_columns, columns.hi - first);
    const double* rho = charge_at(first);
    ExactParts charges[block_columns];
    ExactParts moments[block_columns];
    for (int i = 0; i < count; ++i) {
      charges[i] = ExactParts::of(rho[i], scale_) - last_mean_;
      moments[i] = moment_of(first + i, rho[i]);
    }
    for (int i = 0; i < count; ++i) {
      sums.charge += charges[i];
      sums.least_sum = least_of(sums.least_sum, sums.charge);
      sums.most_sum = most_of(sums.most_sum, sums.charge);
      sums.moment += moments[i];
      sums.largest_charge = std::max(sums.largest_charge, std::abs(charges[i].joined()));
    }
  }
  parts_.of(part) = {sums, columns.size(), {}};
}

void LocalField::add_summaries(std::vector<GroupSum*>& summaries) {
  Summary own;
  parts_.for_each([&](const PartSums& part) { own.append(part.summary); });
  summary_.start(own);
  summaries.push_back(&summary_);
  if (is_periodic_) return;

  WallTerms terms;
  for (const int side : both_sides) {
    for (int depth = 0; depth < margin; ++depth) {
      const int column = side == left_side ? depth : x_.points - 1 - depth;
      if (!window_.own.contains(column)) continue;
      terms.of[side] += ExactParts::of(wall_weights[depth] * *charge_at(column), scale_);
    }
  }
  wall_terms_.start(terms);
  summaries.push_back(&wall_terms_);
}

void LocalField::mirror_margins() {
  if (window_.cells.empty()) return;
  for (int cell = window_.cells.lo - margin; cell < 0; ++cell)
    *charge_at(cell) = *charge_at(-1 - cell);
  for (int cell = x_.points; cell < window_.cells.hi + margin; ++cell) {
    *charge_at(cell) = *charge_at(2 * x_.points - 1 - cell);
  }
}

// E_right = E_left + rise, and phi_right = phi_left - E_left length - sag.
void LocalField::meet_walls(const PerSide<WallCondition>& walls, const Summary& whole) {
  const double dx = x_.spacing();
  const double charge = whole.charge.joined();
  const WallTerms terms = wall_terms_.total();
  const double rise = coupling_ * dx * charge;
  const double sag = coupling_ * dx * dx *
                     (x_.points * (charge / 2 - whole.moment.joined()) +
                      (terms.of[left_side] - terms.of[right_side]).joined());
  const auto& [left, right] = walls;
  double field = left.value;
  if (left.gives_potential) {
    field =
        right.gives_potential ? (left.value - right.value - sag) / x_.length() : right.value - rise;
  }
  const double fall = field * x_.length() + sag;
  double potential = left.value;
  if (!left.gives_potential) potential = right.gives_potential ? right.value + fall : 0;
  at_walls_ = {WallValues{potential, field}, right.gives_potential
                                                 ? WallValues{right.value, field + rise}
                                                 : WallValues{potential - fall, right.value}};
}

bool LocalField::solve(const PerSide<WallCondition>& walls) {
  const Summary whole = summary_.total();
  if (!std::isfinite(whole.charge.joined())) return false;
  ExactParts before = summary_.before().charge + window_.own.lo * last_mean_;
  parts_.for_each([&](PartSums& part) {
    part.charge_before = before;
    before += part.summary.charge + part.columns * last_mean_;
  });

  if (!is_periodic_) {
    mirror_margins();
    meet_walls(walls, whole);
    field_bound_ = bound_from(whole);
    return true;
  }

  const int points = x_.points;
  total_charge_ = whole.charge + points * last_mean_;
  mean_high_ = ExactParts::of(total_charge_.joined() / points, scale_).high;
  mean_rest_ = ((total_charge_.high - points * mean_high_) + total_charge_.low) / points;
  moment_ = whole.moment.joined();
  field_bound_ = bound_from(whole);
  set_charge_bound(charge_bound_);
  return true;
}

// The sum up to a cell's centre lies between those up to its two edges. What the mean has changed
// since the last solve takes between none and all of the summary's charge off it.
double LocalField::bound_from(const Summary& whole) const {
  const double factor = coupling_ * x_.spacing();
  const double excess = is_periodic_ ? whole.charge.joined() : 0;
  const double least = moment_ + whole.least_sum.joined() - std::max(excess, 0.0);
  const double most = moment_ + whole.most_sum.joined() - std::min(excess, 0.0);
  double largest = is_periodic_ ? std::max(-least, most) : 0;
  for (const double correction : corrections) {
    largest += 2 * std::abs(correction) * whole.largest_charge;
  }
  if (is_periodic_) return std::abs(factor) * largest;
  const double at_wall = at_walls_[left_side].field;
  return std::abs(factor) * largest +
         larger_magnitude(at_wall + factor * least, at_wall + factor * most);
}

void LocalField::find_field(Part part) {
  const Interval cells = window_.cells_of(part);
  ExactParts before = parts_.of(part).charge_before;
  for (int cell = cells.lo; part.is_first() && cell < window_.own.lo; ++cell) {
    before = before - ExactParts::of(*charge_at(cell), scale_);
  }
  if (cells.lo < 0) before += total_charge_;

  const ExactSumScale scale = scale_;
  const double mean_high = mean_high_;
  const double mean_rest = mean_rest_;
  const double moment = moment_;
  const double factor = coupling_ * x_.spacing();
  for_each_image(cells, x_.points, [&](int first_cell, Interval columns) {
    const double* rho = charge_at(first_cell);
    double* field = field_.data() + (first_cell - window_.cells.lo);
    // The mean comes off the high parts before they are rounded, as it may dwarf the field.
    double high = columns.lo == 0 ? 0 : before.high - columns.lo * mean_high;
    double low = columns.lo == 0 ? 0 : before.low;
    for (int i = 0; i < columns.size(); ++i) {
      const ExactParts own = ExactParts::of(rho[i], scale);
      const double own_high = own.high - mean_high;
      field[i] = (high + own_high / 2) + (low + own.low / 2 - (columns.lo + i + 0.5) * mean_rest);
      high += own_high;
      low += own.low;
    }
    for (int i = 0; i < columns.size(); ++i) {
      double correction = 0;
      for (int k = margin; k > 0; --k) correction += corrections[k - 1] * (rho[i + k] - rho[i - k]);
      field[i] = factor * (field[i] + moment + correction);
    }
    if (is_periodic_) return;
    const double at_wall = at_walls_[left_side].field;
    for (int i = 0; i < columns.size(); ++i) field[i] += at_wall;
  });
}

// The double sum of rho up to a column follows from the exact sums of rho and of its moment.
void LocalField::find_potential(std::span<double> potential) {
  const double dx = x_.spacing();
  const double mean = mean_high_ + mean_rest_;
  const WallValues start =
      is_periodic_ ? WallValues{0, coupling_ * dx * moment_} : at_walls_[left_side];
  const double wall_term = wall_terms_.total().of[left_side].joined();
  ExactParts charge = parts_.first().charge_before;
  ExactParts moment = summary_.before().moment;
  for (int column = window_.own.lo; column < window_.own.hi; ++column) {
    const double* rho = charge_at(column);
    const double double_sum = (column - (x_.points - 1) / 2.0) * charge.joined() -
                              x_.points * moment.joined() - mean * column * (column + 1.0) / 2;
    potential[column - window_.own.lo] =
        start.potential - start.field * (column + 0.5) * dx -
        coupling_ * dx * dx * (double_sum + double_integral_correction(rho) + wall_term);
    charge += ExactParts::of(*rho, scale_);
    moment += moment_of(column, *rho);
  }
}

std::vector<double> integrate_periodic_field(const Axis& x, std::span<const double> field) {
  LocalField integral(x, true, -1, {0, x.points});
  integral.set_charge_bound(largest_magnitude(field));
  std::ranges::copy(field, integral.charge_density().begin());
  fill_periodic_margins(integral.charge_with_halo());
  integral.take_charge({});
  std::vector<GroupSum*> summaries;
  integral.add_summaries(summaries);
  if (!integral.solve({})) return std::vector(field.size(), std::nan(""));
  integral.find_field({});
  return {integral.field().begin(), integral.field().end()};
}

void fill_periodic_margins(std::span<double> charge_with_halo) {
  double* charge = charge_with_halo.data() + LocalField::margin;
  const int points = static_cast<int>(charge_with_halo.size()) - 2 * LocalField::margin;
  for (int distance = 1; distance <= LocalField::margin; ++distance) {
    for (const int cell : {-distance, points - 1 + distance}) {
      charge[cell] = charge[column_of(cell, points)];
    }
  }
}

}  // namespace vlasotile
