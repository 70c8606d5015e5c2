#include "physics/inflow.hpp"

#include <algorithm>
#include <cmath>

#include "case/formula/expression.hpp"

namespace vlasotile {

Inflow::Inflow(const Case& setup, int species, int side)
    : v_(setup.species[species].v), dx_(setup.x.spacing()), dt_(setup.time.dt), side_(side) {
  case_file::Expression formula =
      case_file::parse_expression(setup.species[species].at_wall[side].inflow.value());
  if (formula.result().varies_with(Variable::t)) {
    formula_.emplace(std::move(formula), Axis{}, Variable::t);
  } else {
    steady_.resize(v_.points);
    FormulaEvaluator(std::move(formula), v_, Variable::v).evaluate(0, 0, steady_);
    for (int row = 0; row < v_.points; ++row) steady_[row] = enters(row) ? steady_[row] : 0;
  }
}

bool Inflow::enters(int row) const { return inward(side_) * v_.centre(row) > 1e-9 * v_.spacing(); }

double Inflow::crossing_time(int row, double time, double cells_deep) const {
  return time + cells_deep * (dx_ / std::abs(v_.centre(row)));
}

double Inflow::value_at(int row, double time) {
  formula_.value().evaluate_at(v_.centre(row), {&time, 1});
  return time;
}

void Inflow::write(int row, double time, double depth, double spacing, std::span<double> values) {
  if (!enters(row) || !formula_) {
    std::ranges::fill(values, enters(row) ? steady_[row] : 0.0);
    return;
  }
  for (int n = 0; n < std::ssize(values); ++n)
    values[n] = crossing_time(row, time, depth + n * spacing);
  formula_->evaluate_at(v_.centre(row), values);

  // A row that is not slow looks at most three steps ahead. A straight line gets to at most three
  // times its size now and as long ago, so the limit leaves an inflow alone that the cells resolve.
  constexpr double steps_unlimited = 3;
  constexpr double most_growth = 4;
  const double now = time + dt_ / 2;
  std::optional<double> present;
  for (int n = 0; n < std::ssize(values); ++n) {
    const double crossing = crossing_time(row, time, depth + n * spacing);
    const bool is_defined = std::isfinite(values[n]);
    if (crossing <= time + (is_defined ? steps_unlimited : 1) * dt_) continue;
    if (!present) present = value_at(row, now);
    if (!is_defined) values[n] = *present;
    if (!(std::abs(values[n]) > most_growth * std::abs(*present))) continue;
    const double past = value_at(row, 2 * now - crossing);
    const double limit =
        most_growth * std::max(std::abs(*present), std::isfinite(past) ? std::abs(past) : 0);
    values[n] = std::clamp(values[n], -limit, limit);
  }
}

}  // namespace vlasotile
