#include "physics/inflow.hpp"

#include <algorithm>
#include <cmath>

#include "case/formula/expression.hpp"

namespace vlasotile {

Inflow::Inflow(const Case& setup, int species, int side)
    : v_(setup.species[species].v), dx_(setup.x.spacing()), side_(side) {
  case_file::Expression formula =
      case_file::parse_expression(setup.species[species].at_wall[side].inflow.value());
  if (formula.result().varies_with(Variable::t)) {
    formula_.emplace(std::move(formula), Axis{}, Variable::t);
  } else {
    steady_.resize(v_.points);
    FormulaEvaluator(std::move(formula), v_, Variable::v).evaluate(0, 0, steady_);
  }
}

bool Inflow::enters(int row) const { return inward(side_) * v_.centre(row) > 1e-9 * v_.spacing(); }

double Inflow::crossing_time(int row, double time, double cells_deep) const {
  return time + cells_deep * (dx_ / std::abs(v_.centre(row)));
}

void Inflow::write(int row, double time, double depth, double spacing, std::span<double> values) {
  if (!enters(row) || !formula_) {
    std::ranges::fill(values, enters(row) ? steady_[row] : 0.0);
    return;
  }
  for (int n = 0; n < std::ssize(values); ++n)
    values[n] = crossing_time(row, time, depth + n * spacing);
  formula_->evaluate_at(v_.centre(row), values);
}

}  // namespace vlasotile
