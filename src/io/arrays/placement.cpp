#include "io/arrays/placement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "io/arrays/stated_axes.hpp"

namespace vlasotile::arrays {
namespace {

/// Where an axis of the grid lies in the array. An axis of one point may have no index.
struct AxisPlace {
  std::optional<int> dimension;
  bool descends = false;
};

struct Placement {
  AxisPlace v;
  AxisPlace x;
};

ReadDistribution oriented_reader(ReadValues read, const Shape& shape, const Placement& placement) {
  return [read = std::move(read), shape, placement](const Box& box, std::span<double> values) {
    std::vector ranges(shape.size(), Interval{0, 1});
    const auto select = [&](const AxisPlace& place, Interval cells) {
      if (!place.dimension) return;
      const auto points = static_cast<int>(shape[*place.dimension]);
      ranges[*place.dimension] =
          place.descends ? Interval{points - cells.hi, points - cells.lo} : cells;
    };
    select(placement.v, box.v);
    select(placement.x, box.x);
    const bool is_x_first = placement.x.dimension < placement.v.dimension;
    if (!is_x_first && !placement.v.descends && !placement.x.descends) return read(ranges, values);

    std::vector<double> stored(values.size());
    read(ranges, stored);
    const std::size_t rows = box.v.size();
    const std::size_t columns = box.x.size();
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t j = placement.v.descends ? rows - 1 - row : row;
      for (std::size_t column = 0; column < columns; ++column) {
        const std::size_t i = placement.x.descends ? columns - 1 - column : column;
        values[row * columns + column] = stored[is_x_first ? i * rows + j : j * columns + i];
      }
    }
  };
}

/// Allows for coordinates in single precision, but never for a tenth of a cell.
double tolerance_on(const Axis& axis) {
  return std::min(1e-6 * axis.length() + 2e-7 * axis.largest_magnitude(), axis.spacing() / 10);
}

/// The axis whose cell centres the points are.
Axis axis_of(const Points& points) {
  const double last = points.first + static_cast<double>(points.count - 1) * points.step;
  const double half_cell = std::abs(points.step) / 2;
  return {std::min(points.first, last) - half_cell, std::max(points.first, last) + half_cell,
          static_cast<int>(points.count)};
}

bool are_centres_of(const Points& points, const Axis& axis) {
  const Axis found = axis_of(points);
  const double tolerance = tolerance_on(axis);
  return points.count == axis.points && points.unevenness <= tolerance &&
         std::abs(found.min - axis.min) <= tolerance && std::abs(found.max - axis.max) <= tolerance;
}

bool has_centres_of(const std::vector<Points>& readings, const Axis& axis) {
  return std::ranges::any_of(readings,
                             [&](const Points& points) { return are_centres_of(points, axis); });
}

std::string describe_range(const Axis& axis) {
  const auto tidy = [&](double end) { return std::abs(end) < 1e-7 * axis.length() ? 0 : end; };
  return fmt::format("[{:.9g}, {:.9g}]", tidy(axis.min), tidy(axis.max));
}

class Placer {
 public:
  Placer(const Listing& file, const StoredArray& array, const Axis& x, const Axis& v)
      : file_(file),
        array_(array),
        open_(array.open()),
        x_(x),
        v_(v),
        read_(physical_values(array, open_)) {}

  PlacedArray place() {
    const std::vector<double> unit = open_.numbers_of("unitSI");
    const bool is_packed =
        open_.numbers.contains("scale_factor") || (!unit.empty() && unit[0] != 1);
    if (array_.is_integer() && !is_packed) {
      throw Error(
          fmt::format("the array is {} of {}, with no scale_factor to make f of its integers; "
                      "store floating-point numbers",
                      array_.subscripts(array_.shape), array_.type));
    }
    axes_ = stated_axes(file_, array_, open_, std::max(x_.points, v_.points));
    Placement placement = assign_dimensions();
    require_same_grid(placement);
    // In openPMD the iteration is the step.
    StartSource source{array_.path.starts_with("/data/") && !array_.path.starts_with("/data/0/") &&
                           open_.numbers.contains("gridSpacing"),
                       ""};
    if (order_is_assumed_) source.doubt = weigh_order(placement);
    return {oriented_reader(read_, array_.shape, placement), source};
  }

 private:
  [[nodiscard]] bool is_from_matlab() const { return open_.texts.contains("MATLAB_class"); }

  [[nodiscard]] bool has_shape_for(const Placement& placement) const {
    const auto fits = [&](const AxisPlace& place, const Axis& axis, Role other) {
      if (!place.dimension) return axis.points == 1;
      const Role role = axes_[*place.dimension].role;
      return array_.shape[*place.dimension] == axis.points && role != Role::time && role != other;
    };
    return fits(placement.v, v_, Role::x) && fits(placement.x, x_, Role::v);
  }

  /// Names decide, then coordinates, then the convention [v][x].
  Placement assign_dimensions() {
    const std::vector<int> dimensions = array_.long_dimensions();
    if (dimensions.size() > 2) refuse_shape("store one slice, with two dimensions longer than 1");
    Placement usual;
    if (!dimensions.empty()) usual.v.dimension = dimensions.front();
    if (dimensions.size() == 2) usual.x.dimension = dimensions.back();
    // A square array of MATLAB's is first taken as it is stored, which is f(x, v).
    if (array_.is_column_major && !is_from_matlab()) std::swap(usual.v, usual.x);
    const Placement transposed{usual.x, usual.v};
    const bool usual_fits = has_shape_for(usual);
    if (!has_shape_for(transposed)) {
      if (!usual_fits)
        refuse_shape("change space.points and v_points, or the array's shape or names");
      return usual;
    }
    if (dimensions.size() < 2) return usual_fits ? usual : transposed;

    const auto is_confirmed = [&](const Placement& placement) {
      const StatedAxis& as_v = axes_[placement.v.dimension.value()];
      const StatedAxis& as_x = axes_[placement.x.dimension.value()];
      return as_v.role == Role::v || as_x.role == Role::x || has_centres_of(as_v.points, v_) ||
             has_centres_of(as_x.points, x_);
    };
    if (usual_fits && is_confirmed(usual)) return usual;
    if (is_confirmed(transposed) || (!usual_fits && is_from_matlab())) return transposed;
    if (!usual_fits) {
      refuse_shape(
          "it is transposed, so store it with x as the last index, or name its dimensions");
    }
    order_is_assumed_ = true;
    return usual;
  }

  [[noreturn]] void refuse_shape(std::string_view remedy) const {
    std::vector<std::string> names;
    for (const StatedAxis& axis : axes_) {
      if (!axis.name.empty()) names.push_back(axis.name);
    }
    throw Error(fmt::format("the array is {}{} of {}, and the case needs [v][x] = [{}][{}]; {}",
                            names.size() == axes_.size() && !names.empty()
                                ? fmt::format("[{}] = ", fmt::join(names, "]["))
                                : "",
                            array_.subscripts(array_.shape), array_.type, v_.points, x_.points,
                            remedy));
  }

  /// What the file says of the points of an axis.
  [[nodiscard]] std::vector<Points> readings_of(const AxisPlace& place, const Axis& axis,
                                                Role role) const {
    if (!place.dimension) {
      const auto named = std::ranges::find(axes_, role, &StatedAxis::role);
      return named == axes_.end() ? std::vector<Points>() : named->points;
    }
    const StatedAxis& stated = axes_[*place.dimension];
    return stated.points.empty() ? points_beside(file_, array_, role, axis.points) : stated.points;
  }

  /// Notes which axes descend.
  void require_same_grid(Placement& placement) const {
    std::vector<std::string> differences;
    std::vector<std::string> settings;
    bool is_even = true;
    const auto compare = [&](AxisPlace& place, const Axis& axis, Role role) {
      const std::vector<Points> readings = readings_of(place, axis, role);
      for (const Points& points : readings) {
        place.descends = points.step < 0;
        if (are_centres_of(points, axis)) return;
      }
      if (readings.empty()) return;
      const Points& points = readings.front();
      const Axis found = axis_of(points);
      const bool is_uneven = points.unevenness > tolerance_on(found);
      is_even &= !is_uneven;
      differences.push_back(
          fmt::format("by {} its {} runs {}from {:.7g} to {:.7g}, but the centres of the case's "
                      "cells in {} run "
                      "from {:.7g} to {:.7g}",
                      points.source, role == Role::v ? "v" : "x", is_uneven ? "unevenly " : "",
                      points.first, points.first + (axis.points - 1) * points.step,
                      describe_range(axis), axis.centre(0), axis.centre(axis.points - 1)));
      settings.push_back(fmt::format("{} = {}", role == Role::v ? "v_range" : "space.range",
                                     describe_range(found)));
    };
    compare(placement.v, v_, Role::v);
    compare(placement.x, x_, Role::x);
    if (differences.empty()) return;
    throw Error(
        fmt::format("the array lies on another grid: {}; {}sample f at the case's centres",
                    fmt::join(differences, ", and "),
                    is_even ? fmt::format("set {}, or ", fmt::join(settings, " and ")) : ""));
  }

  /// Nothing says how a square array is indexed, but f must vanish at the ends of v. MATLAB's
  /// meshgrid and ndgrid are equally common, so there that decides. Returns what doubt is left.
  std::string weigh_order(Placement& placement) const {
    const ReadDistribution read = oriented_reader(read_, array_.shape, placement);
    const int last = x_.points - 1;
    const auto largest_along = [&](bool is_row, std::initializer_list<int> lines) {
      constexpr int samples = 24;
      double largest = 0;
      for (const int line : lines) {
        for (int n = 0; n <= samples; ++n) {
          const int cell = n * last / samples;
          const Box box{{cell, cell + 1}, {line, line + 1}};
          double value = 0;
          read(is_row ? box : Box{box.v, box.x}, {&value, 1});
          largest = std::max(largest, std::abs(value));
        }
      }
      return largest;
    };
    const double at_ends_of_v = largest_along(true, {0, last});
    const double at_ends_of_x = largest_along(false, {0, last});
    const double inside =
        std::max(largest_along(true, {last / 2}), largest_along(false, {last / 2}));
    const auto stands_out = [&](double one, double other) {
      return one > 100 * other && one > inside / 100;
    };
    if (stands_out(at_ends_of_x, at_ends_of_v)) return "";
    const bool looks_transposed = stands_out(at_ends_of_v, at_ends_of_x);
    if (!is_from_matlab()) {
      return looks_transposed ? "the square array looks transposed, as f vanishes at the ends of x "
                                "and not of v; "
                                "unless that is meant, store it with x as the last index"
                              : "";
    }
    if (!looks_transposed) {
      return "nothing tells x from v in this square array of MATLAB's, which is taken as f(x, v); "
             "make sure of that, or give v_points another value than space.points";
    }
    std::swap(placement.v.dimension, placement.x.dimension);
    return "";
  }

  const Listing& file_;
  const StoredArray& array_;
  OpenArray open_;
  const Axis& x_;
  const Axis& v_;
  ReadValues read_;
  std::vector<StatedAxis> axes_;
  bool order_is_assumed_ = false;
};

}  // namespace

PlacedArray place_on_grid(const Listing& file, const StoredArray& array, const Axis& x,
                          const Axis& v) {
  return Placer(file, array, x, v).place();
}

}  // namespace vlasotile::arrays
