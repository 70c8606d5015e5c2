#include "physics/failures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string_view>

namespace vlasotile {
namespace {

std::string_view describe_non_finite(double value) {
  return std::isnan(value) ? "not a number" : "infinite";
}

const std::string& origin_of_start(const Species& species) {
  return species.initial_file ? species.initial_file->origin : species.initial.origin;
}

}  // namespace

bool has_distinct_times(const TimeSettings& time) {
  const double latest = std::max(std::abs(time.start), std::abs(time.at(time.steps)));
  return time.dt >= 2 * (std::nextafter(latest, INFINITY) - latest);
}

void require_distinct_times(const Case& setup, bool is_restart) {
  const bool writes_fields = setup.output.fields.interval != Cadence::never;
  const bool starts_drive = setup.field.external && !is_restart;
  if (has_distinct_times(setup.time) || !(writes_fields || starts_drive)) return;
  throw InputError(fmt::format(
      "time.start: near t = {:g} double precision cannot tell steps of {:g} apart, which {} needs; "
      "use a time.start nearer 0",
      setup.time.start, setup.time.dt, writes_fields ? "fields.h5" : "field.external"));
}

void require_squarable(const Case& setup, int species, double largest_initial_value) {
  if (largest_initial_value == 0 || largest_initial_value >= smallest_squarable) return;
  const Species& culprit = setup.species[species];
  throw InputError(fmt::format(
      "{}: f is at most {:.3g}, and below {:g} its square and the field's are too small for double "
      "precision; choose units in which f is nearer 1",
      origin_of_start(culprit), largest_initial_value, smallest_squarable));
}

double factor_to_density(const Case& setup, int species, const InitialMeasures& unscaled) {
  const Species& scaled = setup.species[species];
  const double factor = scaled.density.value() / unscaled.mean_density;
  // An f that is nowhere negative has at least this density.
  const double of_one_cell = unscaled.largest_value * scaled.v.spacing() / setup.x.points;
  if (unscaled.mean_density > of_one_cell / 2 && std::isnormal(factor * unscaled.largest_value)) {
    return factor;
  }
  const bool cancels = unscaled.mean_density < of_one_cell / 2;
  throw InputError(fmt::format(
      "{}: on the grid f has a mean density of {:.3g}, which cannot be scaled to "
      "species.{}.density = {:g}; {}",
      origin_of_start(scaled), unscaled.mean_density, scaled.name, *scaled.density,
      cancels ? "make f positive"
              : "if its peak lies between the points or beyond them, raise v_points or change "
                "v_range"));
}

void refuse_initial_value(const Case& setup, int species, int column, int row, double value) {
  const Species& culprit = setup.species[species];
  const double v = culprit.v.centre(row);
  throw InputError(fmt::format("{}: f is {} at x = {:g}, v = {:g}; {}", culprit.initial.origin,
                               describe_non_finite(value), setup.x.centre(column), v,
                               explain_non_finite(culprit.initial, setup.x, column, v)));
}

RunError non_finite_solution(const Case& setup, Step step) {
  return RunError{fmt::format(
      "the solution is no longer finite at step {} (t = {:g}); lower time.dt, and check the size "
      "of the initial f, the charges, the masses and field.coupling",
      step, setup.time.at(step))};
}

RunError kick_too_long(const Case& setup, int species, Step step, double cells) {
  return RunError{fmt::format(
      "at step {} (t = {:g}) the field would move {} by {:.3g} cells, which is too far to place "
      "them within a cell; lower time.dt, and check the size of the initial f, the charges, the "
      "masses and the field",
      step, setup.time.at(step), setup.species[species].name, cells)};
}

RunError non_finite_external_field(const Case& setup, double time, int column, double value) {
  const Formula& drive = setup.field.external.value();
  return RunError{fmt::format("{}: the field is {} at x = {:g}, t = {:g}; {}", drive.origin,
                              describe_non_finite(value), setup.x.centre(column), time,
                              explain_non_finite(drive, setup.x, column, time))};
}

}  // namespace vlasotile
