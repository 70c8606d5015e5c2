#include "io/arrays/stored_array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace vlasotile::arrays {
namespace {

/// What netCDF leaves in an element that was masked or never written, unless told otherwise.
double netcdf_default_fill(const std::string& type) {
  const std::map<std::string, double> of_integers{
      {"int16", -32767}, {"uint16", 65535}, {"int32", -2147483647}, {"uint32", 4294967295}};
  return of_integers.contains(type) ? of_integers.at(type) : 9.9692099683868690e36;
}

/// The CF conventions give stored * scale_factor + add_offset, and openPMD multiplies by unitSI.
struct Encoding {
  double scale = 1;
  double offset = 0;
  double unit = 1;
  /// Added to a negative integer that stands for an unsigned one, as in classic netCDF.
  double wrap = 0;
  /// Stored values that stand for none: these, and all outside the valid range.
  std::vector<double> fills = {};
  double least_valid = -INFINITY;
  double most_valid = INFINITY;

  [[nodiscard]] bool masks(double stored) const {
    return stored < least_valid || stored > most_valid || std::ranges::count(fills, stored) > 0;
  }
};

double one_number(const OpenArray& open, const std::string& name, double otherwise) {
  if (!open.numbers.contains(name) && !open.texts.contains(name)) return otherwise;
  const std::vector<double> values = open.numbers_of(name);
  if (values.size() == 1 && std::isfinite(values[0])) return values[0];
  throw Error(fmt::format("its attribute {} is not one finite number; mend or remove it", name));
}

Encoding encoding_of(const StoredArray& array, const OpenArray& open) {
  Encoding encoding{one_number(open, "scale_factor", 1), one_number(open, "add_offset", 0),
                    one_number(open, "unitSI", 1)};
  if (array.type.starts_with("int") && open.has_text("_Unsigned", "true")) {
    encoding.wrap = std::exp2(std::stoi(array.type.substr(3)));
  }
  // Packing may well put f = 0 on the default fill.
  const double default_fill = netcdf_default_fill(array.type);
  if (!(array.is_integer() && open.numbers.contains("_FillValue")) &&
      std::abs(default_fill * encoding.scale + encoding.offset) > std::abs(encoding.scale)) {
    encoding.fills.push_back(default_fill);
  }
  const std::vector<double> range = open.numbers_of("valid_range");
  encoding.least_valid = range.size() == 2 ? range[0] : one_number(open, "valid_min", -INFINITY);
  encoding.most_valid = range.size() == 2 ? range[1] : one_number(open, "valid_max", INFINITY);
  for (const char* name : {"_FillValue", "missing_value"}) {
    for (const double fill : open.numbers_of(name)) {
      // Where 0 stands for no value, it is still the right f.
      if (fill == 0 && encoding.offset == 0) continue;
      encoding.fills.push_back(fill);
      if (array.type == "float32") encoding.fills.push_back(static_cast<float>(fill));
    }
  }
  return encoding;
}

Shape indices_of(std::size_t place, std::span<const Interval> ranges) {
  Shape indices(ranges.size());
  for (std::size_t dimension = ranges.size(); dimension-- > 0;) {
    indices[dimension] = ranges[dimension].lo + place % ranges[dimension].size();
    place /= ranges[dimension].size();
  }
  return indices;
}

}  // namespace

std::vector<int> StoredArray::long_dimensions() const {
  std::vector<int> dimensions;
  for (int dimension = 0; dimension < std::ssize(shape); ++dimension) {
    if (shape[dimension] != 1) dimensions.push_back(dimension);
  }
  return dimensions;
}

std::string StoredArray::subscripts(Shape indices) const {
  if (is_column_major) std::ranges::reverse(indices);
  return fmt::format("[{}]", fmt::join(indices, "]["));
}

ReadValues physical_values(const StoredArray& array, const OpenArray& open) {
  if (!array.is_real()) {
    throw Error(fmt::format("the array is {} of {}; store real floating-point numbers",
                            array.subscripts(array.shape), array.type));
  }
  return [array, read = open.read, encoding = encoding_of(array, open)](
             std::span<const Interval> ranges, std::span<double> values) {
    read(ranges, values);
    for (double& value : values) {
      const double stored = value;
      if (value < 0) value += encoding.wrap;
      value *= encoding.scale;
      // Adding 0 would turn -0 into 0.
      if (encoding.offset != 0) value += encoding.offset;
      value *= encoding.unit;
      const bool is_fill = encoding.masks(stored);
      if (!is_fill && std::isfinite(value)) continue;
      throw MissingValue(
          fmt::format("element {} of the array, which is {} of {}, is {}; give every element a "
                      "value, such as 0 where there are no particles",
                      array.subscripts(indices_of(&value - values.data(), ranges)),
                      array.subscripts(array.shape), array.type,
                      is_fill ? fmt::format("masked: it holds the fill value {:g}", stored)
                      : std::isnan(value) ? "not a number, or masked"
                                          : "infinite"));
    }
  };
}

}  // namespace vlasotile::arrays
