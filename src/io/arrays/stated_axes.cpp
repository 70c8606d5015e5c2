#include "io/arrays/stated_axes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "io/arrays/axis_names.hpp"

namespace vlasotile::arrays {
namespace {

/// The first `count` values of `source` along one index; none if one is missing or no number.
std::vector<double> line_of(const StoredArray& source, int dimension, std::int64_t count) {
  if (!source.is_real() || std::ranges::count(source.shape, 0) > 0) return {};
  std::vector ranges(source.shape.size(), Interval{0, 1});
  ranges[dimension].hi = static_cast<int>(count);
  std::vector<double> values(count);
  try {
    physical_values(source, source.open())(ranges, values);
  } catch (const MissingValue&) {
    return {};
  } catch (const Error& error) {
    throw Error(fmt::format("in its coordinates {}, {}", source.path, error.what()));
  }
  return values;
}

/// Empty unless the values along the index only rise or only fall: any others are data.
std::optional<Points> points_along(const StoredArray& source, int dimension) {
  const std::vector<double> values = line_of(source, dimension, source.shape[dimension]);
  if (values.empty()) return std::nullopt;
  Points points{"the coordinates " + source.path, values.front(),
                (values.back() - values.front()) / static_cast<double>(values.size() - 1),
                std::ssize(values)};
  for (std::size_t n = 1; n < values.size(); ++n) {
    const double even = points.first + static_cast<double>(n) * points.step;
    points.unevenness = std::max(points.unevenness, std::abs(values[n] - even));
  }
  const bool is_monotonic =
      std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater<>());
  return is_monotonic && points.step != 0 ? std::optional(points) : std::nullopt;
}

/// openPMD puts value n at (gridGlobalOffset + (n + position) gridSpacing) gridUnitSI. Where
/// nothing was set, openPMD-api writes lists of one entry, whatever the number of dimensions.
void add_openpmd_axes(const StoredArray& array, const OpenArray& open,
                      std::vector<StatedAxis>& axes) {
  const std::size_t rank = axes.size();
  const std::vector<std::string> labels = open.texts_of("axisLabels");
  const std::vector<double> spacings = open.numbers_of("gridSpacing");
  const bool is_reversed = open.has_text("dataOrder", "F");
  for (std::size_t index = 0; index < rank; ++index) {
    const std::size_t place = is_reversed ? rank - 1 - index : index;
    const auto entry = [&](const std::string& name, double otherwise) {
      const std::vector<double> values = open.numbers_of(name);
      return values.size() == rank ? values[place] : values.size() == 1 ? values[0] : otherwise;
    };
    if (labels.size() == rank) axes[index].name = labels[place];
    if (spacings.size() != rank || !open.numbers.contains("gridGlobalOffset")) continue;
    const double unit = entry("gridUnitSI", 1);
    // With no position, the offset may be that of the first cell or of its centre.
    for (const double position : {entry("position", 0.5), entry("position", 0)}) {
      axes[index].points.push_back(
          {fmt::format("its openPMD attributes (position {:g}{})", position,
                       unit == 1 ? "" : fmt::format(", gridUnitSI {:g}", unit)),
           (entry("gridGlobalOffset", 0) + position * spacings[place]) * unit,
           spacings[place] * unit, array.shape[index]});
    }
  }
}

/// How near to an array a file keeps another that may hold its coordinates: in its group, in one
/// above, or in a group such as /grid below one of those. 0 if it is none of these.
std::size_t nearness(const StoredArray& array, const StoredArray& other) {
  std::string group = other.group();
  for (const std::string_view own : {"/grid/", "/coords/", "/coordinates/", "/axes/", "/mesh/"}) {
    if (group.ends_with(own)) group.resize(group.size() - own.size() + 1);
  }
  return array.path.starts_with(group) ? 1 + group.size() : 0;
}

class AxisFinder {
 public:
  AxisFinder(const Listing& file, const StoredArray& array, const OpenArray& open,
             const std::string& species, std::int64_t most_points)
      : file_(file), array_(array), open_(open), species_(species), most_points_(most_points) {}

  StatedAxes find() && {
    for (const Dimension& dimension : open_.dimensions)
      axes_.of_indices.push_back({dimension.name, Role::unknown, {}});
    add_openpmd_axes(array_, open_, axes_.of_indices);
    for (StatedAxis& axis : axes_.of_indices) axis.role = role_of_dimension(axis.name);
    add_dimension_scales();
    for (const StoredArray& other : file_) {
      if (is_auxiliary(other)) tie_to_its_dimension(other, role_of_dimension(other.name()));
    }
    add_named(Role::x, axes_.loose_x);
    add_named(Role::v, axes_.loose_v);
    return std::move(axes_);
  }

 private:
  [[nodiscard]] std::optional<Points> points_of_vector(const StoredArray& vector) const {
    const std::vector<int> dimensions = vector.long_dimensions();
    if (dimensions.size() != 1 || vector.shape[dimensions[0]] > most_points_) return std::nullopt;
    return points_along(vector, dimensions[0]);
  }

  void add_dimension_scales() {
    for (std::size_t index = 0; index < open_.dimensions.size(); ++index) {
      const auto scale =
          std::ranges::find(file_, open_.dimensions[index].coordinates_path, &StoredArray::path);
      if (scale == file_.end() || &*scale == &array_) continue;
      StatedAxis& axis = axes_.of_indices[index];
      const std::optional<Points> points = points_of_vector(*scale);
      const bool only_counts =
          points && axis.role == Role::unknown && scale->is_integer() && points->step == 1;
      if (points && !only_counts) axis.points.push_back(*points);
      // A scale that is out of order, as after an FFT shift, fits no grid.
      if (!points && scale->shape.size() == 1 && scale->shape[0] > 1 &&
          !line_of(*scale, 0, 1).empty()) {
        axis.points.push_back(
            {"the coordinates " + scale->path, NAN, NAN, array_.shape[index], INFINITY});
      }
    }
  }

  /// netCDF lists further coordinates by name, in one attribute.
  [[nodiscard]] bool is_auxiliary(const StoredArray& other) const {
    const std::vector<std::string> names = open_.texts_of("coordinates");
    return !names.empty() && other.group() == array_.group() &&
           (' ' + names[0] + ' ').find(' ' + other.name() + ' ') != std::string::npos;
  }

  /// A netCDF vector such as x(i) gives the points of the dimension i. False if it names none.
  bool tie_to_its_dimension(const StoredArray& vector, Role role) {
    const std::optional<Points> points = points_of_vector(vector);
    if (!points) return false;
    const std::string dimension = vector.open().dimensions[vector.long_dimensions()[0]].name;
    const auto axis = std::ranges::find(axes_.of_indices, dimension, &StatedAxis::name);
    if (dimension.empty() || axis == axes_.of_indices.end()) return false;
    if (axis->role == Role::unknown) axis->role = role;
    if (role == Role::unknown || role == axis->role) axis->points.push_back(*points);
    return true;
  }

  /// A meshgrid has the array's shape, and varies along one index alone.
  void tie_meshgrid(const StoredArray& grid, Role role) {
    for (const int dimension : grid.long_dimensions()) {
      StatedAxis& axis = axes_.of_indices[dimension];
      if (grid.shape[dimension] > most_points_ || !axis.points.empty()) continue;
      if (const std::optional<Points> points = points_along(grid, dimension)) {
        axis.role = role;
        axis.points.push_back(*points);
      }
    }
  }

  /// Takes the arrays that are most surely named for the axis, and of those the nearest.
  void add_named(Role role, std::vector<Points>& loose) {
    std::map<std::pair<int, std::size_t>, std::vector<const StoredArray*>> by_rank;
    for (const StoredArray& other : file_) {
      if (&other == &array_ || nearness(array_, other) == 0) continue;
      const int certainty = certainty_of_coordinates(other.name(), role, species_);
      if (certainty > 0) by_rank[{certainty, nearness(array_, other)}].push_back(&other);
    }
    if (by_rank.empty()) return;
    for (const StoredArray* other : by_rank.rbegin()->second) {
      if (other->shape == array_.shape && other->long_dimensions().size() == 2) {
        tie_meshgrid(*other, role);
      } else if (const auto points = points_of_vector(*other);
                 points && !tie_to_its_dimension(*other, role)) {
        loose.push_back(*points);
      }
    }
  }

  const Listing& file_;
  const StoredArray& array_;
  const OpenArray& open_;
  const std::string& species_;
  std::int64_t most_points_;
  StatedAxes axes_;
};

}  // namespace

StatedAxes stated_axes(const Listing& file, const StoredArray& array, const OpenArray& open,
                       const std::string& species, std::int64_t most_points) {
  return AxisFinder(file, array, open, species, most_points).find();
}

}  // namespace vlasotile::arrays
