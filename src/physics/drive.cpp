#include "physics/drive.hpp"

#include <cmath>

#include "base/array_reductions.hpp"
#include "physics/failures.hpp"

namespace vlasotile {

Drive::Drive(const Case& setup, const StageSequence& stages, const ColumnWindow& window,
             int most_parts)
    : setup_(setup),
      stages_(stages),
      kept_(setup.field.external ? 2 : 1, {{}, PartResults<double>(most_parts)}) {
  for (int part = 0; setup.field.external && part < most_parts; ++part) {
    formulas_.emplace_back(*setup.field.external, setup.x);
  }
  cover(window);
}

void Drive::cover(const ColumnWindow& window) {
  window_ = window;
  for (Kept& kept : kept_) {
    kept.values.resize(window.cells.size());
    kept.closed_stage.reset();
  }
}

void Drive::evaluate(StageIndex stage, Part part) {
  Kept& kept = kept_[place_of(stage)];
  if (formulas_.empty() || kept.closed_stage == stage) return;
  double peak = 0;
  for_each_image(part.of(window_.cells), setup_.x.points, [&](int first_cell, Interval columns) {
    const auto values =
        std::span(kept.values).subspan(first_cell - window_.cells.lo, columns.size());
    formulas_[part.index].evaluate(stages_.start_time(stage), columns.lo, values);
    peak = larger_magnitude(peak, largest_magnitude(values));
  });
  kept.peaks.of(part) = peak;
}

double Drive::close(StageIndex stage) {
  Kept& kept = kept_[place_of(stage)];
  kept.closed_stage = stage;
  double peak = 0;
  kept.peaks.for_each([&](double of_part) { peak = larger_magnitude(peak, of_part); });
  return peak;
}

RunError Drive::failure_at(StageIndex stage) {
  const double time = stages_.start_time(stage);
  int column = -1;
  double value = 0;
  while (std::isfinite(value) && ++column < setup_.x.points) {
    value = formulas_.front().value_at(time, column);
  }
  return non_finite_external_field(setup_, time, column, value);
}

}  // namespace vlasotile
