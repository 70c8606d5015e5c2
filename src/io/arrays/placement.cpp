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

/// Allows for coordinates that were rounded, or are in single precision.
double tolerance_on(const Axis& axis) {
  return std::clamp(1e-6 * axis.length() + 2e-7 * axis.largest_magnitude(), axis.spacing() / 1000,
                    axis.spacing() / 10);
}

/// Those of the `readings` that are as many as the axis' cells, or as their edges, as centres.
std::vector<Points> centres_among(std::vector<Points> readings, const Axis& axis) {
  for (Points& points : readings) {
    if (points.count != axis.points + 1) continue;
    points.first += points.step / 2;
    --points.count;
  }
  std::erase_if(readings, [&](const Points& points) { return points.count != axis.points; });
  return readings;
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
  return points.unevenness <= tolerance && std::abs(found.min - axis.min) <= tolerance &&
         std::abs(found.max - axis.max) <= tolerance;
}

bool has_centres_of(const std::vector<Points>& readings, const Axis& axis) {
  return std::ranges::any_of(centres_among(readings, axis),
                             [&](const Points& points) { return are_centres_of(points, axis); });
}

std::string describe_range(const Axis& axis) {
  const auto tidy = [&](double end) { return std::abs(end) < 1e-7 * axis.length() ? 0 : end; };
  return fmt::format("[{:.9g}, {:.9g}]", tidy(axis.min), tidy(axis.max));
}

enum class Evidence : std::uint8_t { for_usual_order, against_it, none };

/// What the values of a square array say of its order, given that f must vanish at the ends of v.
/// `read` takes it in the usual order.
Evidence weigh_ends(const ReadDistribution& read, int points) {
  const auto largest_along = [&](bool is_row, std::initializer_list<int> lines) {
    constexpr int samples = 24;
    double largest = 0;
    for (const int line : lines) {
      for (int n = 0; n <= samples; ++n) {
        const auto cell = static_cast<int>(std::int64_t{n} * (points - 1) / samples);
        const Box box{{cell, cell + 1}, {line, line + 1}};
        double value = 0;
        read(is_row ? box : Box{box.v, box.x}, {&value, 1});
        largest = std::max(largest, std::abs(value));
      }
    }
    return largest;
  };
  const double at_ends_of_v = largest_along(true, {0, points - 1});
  const double at_ends_of_x = largest_along(false, {0, points - 1});
  const double inside =
      std::max(largest_along(true, {points / 2}), largest_along(false, {points / 2}));
  const auto stands_out = [&](double one, double other) {
    return one > 100 * other && one > inside / 4;
  };
  if (stands_out(at_ends_of_x, at_ends_of_v)) return Evidence::for_usual_order;
  return stands_out(at_ends_of_v, at_ends_of_x) ? Evidence::against_it : Evidence::none;
}

class Placer {
 public:
  Placer(const Listing& file, const StoredArray& array, const Axis& x, const Species& species)
      : array_(array),
        open_(array.open()),
        x_(x),
        v_(species.v),
        read_(physical_values(array, open_)),
        axes_(stated_axes(file, array, open_, species.name, std::max(x_.points, v_.points) + 1)) {}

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
    Placement placement = assign_dimensions();
    require_same_grid(placement);
    return {oriented_reader(read_, array_.shape, placement), {open_.age, doubt_}};
  }

 private:
  [[nodiscard]] bool is_from_matlab() const { return open_.texts.contains("MATLAB_class"); }
  [[nodiscard]] const StatedAxis& stated(const AxisPlace& place) const {
    return axes_.of_indices[place.dimension.value()];
  }

  [[nodiscard]] bool fits(const Placement& placement) const {
    const auto fits_axis = [&](const AxisPlace& place, const Axis& axis, Role role) {
      if (!place.dimension) return axis.points == 1;
      return array_.shape[*place.dimension] == axis.points &&
             (stated(place).role == role || stated(place).role == Role::unknown);
    };
    return fits_axis(placement.v, v_, Role::v) && fits_axis(placement.x, x_, Role::x);
  }

  [[nodiscard]] bool is_confirmed(const Placement& placement) const {
    const StatedAxis& as_v = stated(placement.v);
    const StatedAxis& as_x = stated(placement.x);
    return as_v.role == Role::v || as_x.role == Role::x || has_centres_of(as_v.points, v_) ||
           has_centres_of(as_x.points, x_);
  }

  /// Whether loose vectors named x and v have the lengths of these axes, and so tell two unequal
  /// dimensions apart.
  [[nodiscard]] bool has_vectors_for(const Axis& x, const Axis& v) const {
    return !centres_among(axes_.loose_x, x).empty() && !centres_among(axes_.loose_v, v).empty();
  }

  /// Names decide, then coordinates, then the convention [v][x].
  Placement assign_dimensions() {
    const std::vector<int> dimensions = array_.long_dimensions();
    if (dimensions.size() > 2) refuse_shape("store one slice, with two dimensions longer than 1");
    Placement usual;
    if (!dimensions.empty()) usual.v.dimension = dimensions.front();
    if (dimensions.size() == 2) usual.x.dimension = dimensions.back();
    // MATLAB's arrays are taken first as they are stored, which is f(x, v).
    if (array_.is_column_major && !is_from_matlab()) std::swap(usual.v, usual.x);
    const Placement transposed{usual.x, usual.v};
    if (!fits(usual) && !fits(transposed)) {
      refuse_shape("change space.points and v_points, or the array's shape or names");
    }
    if (dimensions.size() < 2) return fits(usual) ? usual : transposed;
    if (fits(usual) && is_confirmed(usual)) return usual;
    if (fits(transposed) && is_confirmed(transposed)) return transposed;
    if (x_.points == v_.points) return guess_order(usual, transposed);

    if (!has_vectors_for(x_, v_) && has_vectors_for(v_, x_)) {
      refuse_shape("by the lengths of the file's x and v, exchange space.points and v_points");
    }
    if (fits(usual)) return usual;
    if (is_from_matlab() || has_vectors_for(x_, v_)) return transposed;
    refuse_shape("it is transposed, so store it with x as the last index, or name its dimensions");
  }

  /// For a square array that nothing describes. MATLAB's meshgrid and ndgrid are equally common, so
  /// there the values decide; elsewhere they can only raise a doubt.
  Placement guess_order(const Placement& usual, const Placement& transposed) {
    const Evidence evidence = weigh_ends(oriented_reader(read_, array_.shape, usual), x_.points);
    if (is_from_matlab() && evidence == Evidence::against_it) return transposed;
    if (is_from_matlab() && evidence == Evidence::none) {
      doubt_ =
          "nothing tells x from v in this square array of MATLAB's, which is taken as f(x, v); "
          "save the meshgrids X and V with it, or make v_points differ from space.points";
    } else if (evidence == Evidence::against_it) {
      doubt_ =
          "the square array looks transposed, as f vanishes at the ends of x and not of v; unless "
          "that is meant, store it with x as the last index";
    }
    return usual;
  }

  [[noreturn]] void refuse_shape(std::string_view remedy) const {
    std::vector<std::string> names;
    for (const StatedAxis& axis : axes_.of_indices) {
      if (!axis.name.empty()) names.push_back(axis.name);
    }
    const bool has_names = names.size() == array_.shape.size() && !names.empty();
    throw Error(fmt::format("the array is {}{} of {}, and the case needs [v][x] = [{}][{}]; {}",
                            has_names ? fmt::format("[{}] = ", fmt::join(names, "][")) : "",
                            array_.subscripts(array_.shape), array_.type, v_.points, x_.points,
                            remedy));
  }

  /// What the file says of the points of an axis.
  [[nodiscard]] std::vector<Points> readings_of(const AxisPlace& place, const Axis& axis,
                                                Role role) const {
    if (!place.dimension) {
      const auto named = std::ranges::find(axes_.of_indices, role, &StatedAxis::role);
      return named == axes_.of_indices.end() ? std::vector<Points>()
                                             : centres_among(named->points, axis);
    }
    const std::vector<Points>& loose = role == Role::v ? axes_.loose_v : axes_.loose_x;
    return centres_among(stated(place).points.empty() ? loose : stated(place).points, axis);
  }

  /// Notes which axes descend.
  void require_same_grid(Placement& placement) const {
    std::vector<std::string> differences;
    std::vector<std::string> settings;
    const auto compare = [&](AxisPlace& place, const Axis& axis, Role role) {
      const std::vector<Points> readings = readings_of(place, axis, role);
      for (const Points& points : readings) {
        place.descends = points.step < 0;
        if (are_centres_of(points, axis)) return;
      }
      if (readings.empty()) return;
      const Points& points = readings.front();
      const bool is_even =
          points.unevenness <=
          tolerance_on(axis) * std::max(1.0, std::abs(points.step) / axis.spacing());
      const std::string course =
          std::isnan(points.step)
              ? "is out of order"
              : fmt::format("runs {}from {:.7g} to {:.7g}", is_even ? "" : "unevenly ",
                            points.first, points.first + (axis.points - 1) * points.step);
      differences.push_back(fmt::format(
          "by {} its {} {}, but the centres of the case's cells in {} run from {:.7g} to {:.7g}",
          points.source, role == Role::v ? "v" : "x", course, describe_range(axis), axis.centre(0),
          axis.centre(axis.points - 1)));
      if (!is_even) return;
      settings.push_back(fmt::format("{} = {}", role == Role::v ? "v_range" : "space.range",
                                     describe_range(axis_of(points))));
    };
    compare(placement.v, v_, Role::v);
    compare(placement.x, x_, Role::x);
    if (differences.empty()) return;
    const std::vector<double> position = open_.numbers_of("position");
    throw Error(fmt::format(
        "the array lies on another grid: {}; {}sample f at the case's centres{}",
        fmt::join(differences, ", and "),
        settings.size() == differences.size()
            ? fmt::format("set {}, or ", fmt::join(settings, " and "))
            : "",
        !position.empty() && position[0] == 0 ? ", which have the position 0.5 in their cells"
                                              : ""));
  }

  const StoredArray& array_;
  OpenArray open_;
  const Axis& x_;
  const Axis& v_;
  ReadValues read_;
  StatedAxes axes_;
  std::string doubt_;
};

}  // namespace

PlacedArray place_on_grid(const Listing& file, const StoredArray& array, const Axis& x,
                          const Species& species) {
  return Placer(file, array, x, species).place();
}

}  // namespace vlasotile::arrays
