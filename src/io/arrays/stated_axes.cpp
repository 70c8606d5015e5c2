#include "io/arrays/stated_axes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "case/refusal.hpp"

namespace vlasotile::arrays {
namespace {

/// x, X, xs, x_grid, position and z name x. v, vx, ve, v_ions, ions_v, velocity and ux name v.
Role role_named(const std::string& given) {
  const std::string name = case_file::folded(given);
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
  };
  const auto is_spelling_of = [&](char letter) {
    const std::string_view rest =
        std::string_view(name).substr(std::min<std::size_t>(1, name.size()));
    return name.ends_with(std::string{'-', letter}) ||
           (name.starts_with(letter) &&
            (rest.size() < 2 || rest.starts_with('-') || rest == "grid"));
  };
  if (is_spelling_of('v') || is_one_of({"vel", "velocity", "vpar", "u", "ux", "uz"}))
    return Role::v;
  if (is_spelling_of('x') || is_one_of({"pos", "position", "space", "z"})) return Role::x;
  return is_one_of({"t", "time"}) ? Role::time : Role::unknown;
}

bool is_vector_of(const StoredArray& array, std::int64_t count) {
  const std::vector<int> dimensions = array.long_dimensions();
  return (array.is_floating() || array.is_integer()) &&
         (count == 1 ? dimensions.empty()
                     : dimensions.size() == 1 && array.shape[dimensions[0]] == count);
}

/// `vector` holds `count` coordinates, or the edges of as many cells.
Points points_in(const StoredArray& vector, std::int64_t count) {
  std::vector<Interval> ranges;
  for (const std::int64_t size : vector.shape) ranges.push_back({0, static_cast<int>(size)});
  const bool holds_edges = !is_vector_of(vector, count);
  std::vector<double> values(holds_edges ? count + 1 : count);
  try {
    physical_values(vector, vector.open())(ranges, values);
  } catch (const Error& error) {
    throw Error(fmt::format("in its coordinates {}, {}", vector.path, error.what()));
  }
  Points points{fmt::format("{} {}", holds_edges ? "the edges" : "the coordinates", vector.path),
                values.front(),
                (values.back() - values.front()) / static_cast<double>(values.size() - 1), count};
  for (std::size_t n = 1; n < values.size(); ++n) {
    const double even = points.first + static_cast<double>(n) * points.step;
    points.unevenness = std::max(points.unevenness, std::abs(values[n] - even));
  }
  if (holds_edges) points.first += points.step / 2;
  return points;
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
          {fmt::format("its openPMD attributes, with position {:g}{}", position,
                       unit == 1 ? "" : fmt::format(" and gridUnitSI {:g}", unit)),
           (entry("gridGlobalOffset", 0) + position * spacings[place]) * unit,
           spacings[place] * unit, array.shape[index]});
    }
  }
}

/// netCDF's auxiliary coordinates tell which dimension is which: x(i) makes i the x axis.
Role role_by_auxiliary(const Listing& file, const StoredArray& array,
                       const std::string& dimension) {
  for (const StoredArray& other : file) {
    const Role role = role_named(other.name());
    if (other.group() != array.group() || other.shape.size() != 1 || role == Role::unknown)
      continue;
    if (other.open().dimensions.front().name == dimension) return role;
  }
  return Role::unknown;
}

}  // namespace

std::vector<StatedAxis> stated_axes(const Listing& file, const StoredArray& array,
                                    const OpenArray& open, std::int64_t most_points) {
  std::vector<StatedAxis> axes;
  for (const auto& [name, path] : open.dimensions) {
    const std::int64_t count = array.shape[axes.size()];
    StatedAxis& axis = axes.emplace_back();
    axis.name = name;
    const auto scale = std::ranges::find(file, path, &StoredArray::path);
    if (path.empty() || scale == file.end() || count < 2 || count > most_points) continue;
    if (is_vector_of(*scale, count) || is_vector_of(*scale, count + 1)) {
      axis.points.push_back(points_in(*scale, count));
    }
  }
  add_openpmd_axes(array, open, axes);
  for (StatedAxis& axis : axes) {
    axis.role = role_named(axis.name);
    if (axis.role == Role::unknown && !axis.name.empty()) {
      axis.role = role_by_auxiliary(file, array, axis.name);
    }
  }
  return axes;
}

std::vector<Points> points_beside(const Listing& file, const StoredArray& array, Role role,
                                  std::int64_t count) {
  std::vector<Points> found;
  for (const StoredArray& other : file) {
    if (&other == &array || other.group() != array.group() || role_named(other.name()) != role)
      continue;
    if (is_vector_of(other, count) || is_vector_of(other, count + 1)) {
      found.push_back(points_in(other, count));
    }
  }
  return found;
}

}  // namespace vlasotile::arrays
