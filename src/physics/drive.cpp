#include "physics/drive.hpp"

#include <algorithm>
#include <cmath>

#include "base/array_reductions.hpp"
#include "physics/failures.hpp"

namespace vlasotile {

Drive::Drive(const Case& setup) : setup_(setup), values_(setup.x.points) {
  if (setup.field.external) formula_.emplace(*setup.field.external, setup.x);
}

std::span<const double> Drive::at(double time) {
  if (!formula_) return values_;
  formula_->evaluate(time, 0, values_);
  if (std::isfinite(largest_magnitude(values_))) return values_;
  const auto bad =
      std::ranges::find_if(values_, [](double value) { return !std::isfinite(value); });
  throw non_finite_external_field(setup_, time, static_cast<int>(bad - values_.begin()), *bad);
}

}  // namespace vlasotile
