#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/interval.hpp"

/// The arrays of a file that a user brings, described alike for every format.
namespace vlasotile::arrays {

/// The message is a cause and its remedy; the caller adds the key and the file.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An element is masked, or is not finite.
class MissingValue : public Error {
 public:
  using Error::Error;
};

/// As stored, the slowest index first.
using Shape = std::vector<std::int64_t>;

/// Fills a dense array with the stored values in a range of each index. Any thread may call it.
using ReadValues = std::function<void(std::span<const Interval> ranges, std::span<double> values)>;

struct Dimension {
  /// Either may be empty.
  std::string name;
  std::string coordinates_path;
};

struct OpenArray {
  /// One for each index.
  std::vector<Dimension> dimensions;
  /// Its attributes.
  std::map<std::string, std::vector<double>> numbers;
  std::map<std::string, std::vector<std::string>> texts;
  ReadValues read;
  /// For how long a run had gone on when it wrote the array, if the file says.
  double age = 0;

  /// Empty if there is no such attribute.
  [[nodiscard]] std::vector<double> numbers_of(const std::string& name) const {
    return numbers.contains(name) ? numbers.at(name) : std::vector<double>();
  }
  [[nodiscard]] std::vector<std::string> texts_of(const std::string& name) const {
    return texts.contains(name) ? texts.at(name) : std::vector<std::string>();
  }
  [[nodiscard]] bool has_text(const std::string& name, const std::string& text) const {
    return texts_of(name) == std::vector{text};
  }
};

/// What a listing of a file shows of an array. Both `open` and the reads throw Error.
struct StoredArray {
  /// Such as "/runs/f". Empty in a file that is one array.
  std::string path;
  Shape shape;
  /// For floating-point numbers and integers NumPy's name, such as "float64" or "uint8".
  std::string type;
  /// Whether the program that wrote it counts the indices from the fastest, as Fortran does.
  bool is_column_major = false;
  std::function<OpenArray()> open;
  /// Why not even its shape can be read, and the remedy; or empty.
  std::string defect = {};
  /// Whether the path is only a soft or an external link to it.
  bool is_link = false;

  [[nodiscard]] bool is_floating() const { return type.starts_with("float"); }
  [[nodiscard]] bool is_integer() const {
    return type.starts_with("int") || type.starts_with("uint");
  }
  [[nodiscard]] bool is_real() const { return is_floating() || is_integer(); }
  /// The last part of the path, and all before it.
  [[nodiscard]] std::string name() const { return path.substr(path.rfind('/') + 1); }
  [[nodiscard]] std::string group() const { return path.substr(0, path.rfind('/') + 1); }
  /// The indices that take more than one value.
  [[nodiscard]] std::vector<int> long_dimensions() const;
  /// "[48][32]", in the order in which its writer counts the indices.
  [[nodiscard]] std::string subscripts(Shape indices) const;
};

using Listing = std::vector<StoredArray>;

/// `open.read`, with the scale, the offset and the unit that the attributes give; it also throws
/// MissingValue. Throws Error unless the array holds real numbers.
[[nodiscard]] ReadValues physical_values(const StoredArray& array, const OpenArray& open);

}  // namespace vlasotile::arrays
