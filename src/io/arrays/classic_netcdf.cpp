// The header of a classic netCDF file is big-endian. After the magic and the number of records it
// lists the dimensions, the file's attributes and the variables, each list behind a tag and a
// count. xarray writes this format when SciPy is its only backend.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "io/arrays/raw_arrays.hpp"

namespace vlasotile::arrays {
namespace {

struct NetcdfDimension {
  std::string name;
  /// 0 for the dimension of the records.
  std::int64_t size = 0;
};

struct NetcdfVariable {
  std::string name;
  OpenArray open;
  RawLayout layout;
  bool is_text = false;
  bool has_records = false;
};

class NetcdfHeader {
 public:
  explicit NetcdfHeader(const Bytes& file) : text_(file.opening(most_netcdf_header_bytes)) {
    version_ = static_cast<unsigned char>(take(4)[3]);
    records_ = count();
    for (std::int64_t n = list_length(dimension_tag); n > 0; --n) {
      std::string name = read_name();
      dimensions_.push_back({std::move(name), count()});
    }
    read_attributes();
  }

  std::vector<NetcdfVariable> read_variables() {
    std::vector<NetcdfVariable> variables;
    for (std::int64_t n = list_length(variable_tag); n > 0; --n) {
      variables.push_back(read_variable());
    }
    return variables;
  }

 private:
  static constexpr int dimension_tag = 10;
  static constexpr int variable_tag = 11;
  static constexpr int attribute_tag = 12;

  [[noreturn]] static void refuse(std::string_view cause) {
    throw Error(fmt::format("its netCDF header {}; write the file again", cause));
  }

  /// Each item is padded to a multiple of four bytes.
  std::string_view take(std::size_t bytes) {
    const std::size_t padded = (bytes + 3) / 4 * 4;
    if (padded > text_.size() - next_) {
      refuse(fmt::format("is truncated, or longer than the limit of {} bytes",
                         most_netcdf_header_bytes));
    }
    next_ += padded;
    return std::string_view(text_).substr(next_ - padded, bytes);
  }

  static double decode(const NumberType& type, std::string_view bytes) {
    return type.decode(reinterpret_cast<const std::byte*>(bytes.data()));
  }

  std::int64_t whole_number(int bytes) {
    const double value = decode({'u', bytes, std::endian::big}, take(bytes));
    if (value > 0x1p53) refuse("holds an impossible size");
    return static_cast<std::int64_t>(value);
  }
  std::int64_t count() { return whole_number(version_ == 5 ? 8 : 4); }

  std::int64_t list_length(int tag) {
    const std::int64_t found = whole_number(4);
    const std::int64_t length = count();
    if (found != tag && length != 0) refuse("is damaged");
    return length;
  }

  std::string read_name() {
    const std::size_t length = count();
    if (length > most_netcdf_name_bytes) {
      refuse(fmt::format("has a name of over {} bytes", most_netcdf_name_bytes));
    }
    return std::string(take(length));
  }

  /// Of the kind 'S' for text.
  NumberType read_type() {
    constexpr std::string_view kinds = "iSiiffuuuiu";
    constexpr std::string_view sizes = "11244812488";
    const std::int64_t code = whole_number(4);
    if (code < 1 || code > std::ssize(kinds)) refuse("names an unknown type");
    return {kinds[code - 1], sizes[code - 1] - '0', std::endian::big};
  }

  OpenArray read_attributes() {
    OpenArray holder;
    for (std::int64_t n = list_length(attribute_tag); n > 0; --n) {
      const std::string name = read_name();
      const NumberType type = read_type();
      std::string_view bytes = take(count() * type.bytes);
      if (type.kind == 'S') {
        holder.texts[name] = {std::string(bytes.substr(0, bytes.find('\0')))};
        continue;
      }
      for (; !bytes.empty(); bytes.remove_prefix(type.bytes)) {
        holder.numbers[name].push_back(decode(type, bytes));
      }
    }
    return holder;
  }

  NetcdfVariable read_variable() {
    NetcdfVariable variable;
    variable.name = read_name();
    const std::size_t rank = count();
    if (rank > most_dimensions) refuse(fmt::format("has more than {} dimensions", most_dimensions));
    std::vector<Dimension> dimensions;
    while (dimensions.size() < rank) {
      const std::int64_t index = count();
      if (index >= std::ssize(dimensions_)) refuse("names an unknown dimension");
      const auto& [name, size] = dimensions_[index];
      if (size == 0 && !dimensions.empty()) refuse("is damaged");
      variable.has_records |= size == 0;
      variable.layout.shape.push_back(size == 0 ? records_ : size);
      dimensions.push_back({name, '/' + name});
    }
    variable.open = read_attributes();
    variable.open.dimensions = std::move(dimensions);
    variable.layout.type = read_type();
    variable.is_text = variable.layout.type.kind == 'S';
    // The variable's size follows from its shape, and is wrong here for one of over 4 GiB.
    take(version_ == 5 ? 8 : 4);
    variable.layout.offset = whole_number(version_ == 1 ? 4 : 8);
    return variable;
  }

  std::string text_;
  std::size_t next_ = 0;
  int version_ = 0;
  std::int64_t records_ = 0;
  std::vector<NetcdfDimension> dimensions_;
};

/// A record holds a slab of each variable that has records, padded unless there is only one.
double record_bytes_of(const std::vector<NetcdfVariable>& variables) {
  if (std::ranges::count_if(variables, &NetcdfVariable::has_records) < 2) return 0;
  double total = 0;
  for (const NetcdfVariable& variable : variables) {
    if (!variable.has_records) continue;
    double bytes = variable.layout.type.bytes;
    for (const std::int64_t size : std::span(variable.layout.shape).subspan(1)) {
      bytes *= static_cast<double>(size);
    }
    total += 4 * std::ceil(bytes / 4);
  }
  return total;
}

}  // namespace

Listing list_classic_netcdf(const Bytes& file) {
  std::vector<NetcdfVariable> variables = NetcdfHeader(file).read_variables();
  const double record_bytes = record_bytes_of(variables);
  Listing listing;
  for (NetcdfVariable& variable : variables) {
    if (variable.has_records) variable.layout.record_bytes = record_bytes;
    StoredArray array{'/' + variable.name, variable.layout.shape,
                      variable.is_text ? "text" : variable.layout.type.name(), false, nullptr};
    array.open = [file, variable = std::make_shared<NetcdfVariable>(std::move(variable))] {
      OpenArray open = variable->open;
      open.read = raw_reader(file, variable->layout);
      return open;
    };
    listing.push_back(std::move(array));
  }
  return listing;
}

}  // namespace vlasotile::arrays
