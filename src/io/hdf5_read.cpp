#include "io/hdf5_read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "base/errors.hpp"

namespace vlasotile::hdf5 {
namespace {

std::size_t points_in(const Handle& space) {
  const hssize_t points = H5Sget_simple_extent_npoints(space.id());
  check(points);
  return points;
}

template <typename Number>
std::vector<Number> read_attribute(const Handle& object, const char* name, hid_t type) {
  const Handle attribute(H5Aopen(object.id(), name, H5P_DEFAULT));
  std::vector<Number> values(points_in(Handle(H5Aget_space(attribute.id()))));
  if (values.empty()) throw Error(fmt::format("the attribute {} is empty", name));
  check(H5Aread(attribute.id(), type, values.data()));
  return values;
}

}  // namespace

Handle open_for_reading(const std::filesystem::path& path) {
  const Handle access = file_access();
  // A tile is a narrow part of many rows. HDF5 would read 64 KB for each, and with its cache of 1
  // MB would unpack a compressed chunk again for every tile.
  check(H5Pset_sieve_buf_size(access.id(), 0));
  check(H5Pset_cache(access.id(), 0, 10007, std::size_t{128} << 20, 1));
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id()));
}

Handle open_object(const Handle& parent, const std::string& name) {
  return Handle(H5Oopen(parent.id(), name.c_str(), H5P_DEFAULT));
}

bool has_link(const Handle& group, const std::string& name) {
  return H5Lexists(group.id(), name.c_str(), H5P_DEFAULT) > 0;
}

std::vector<Link> links_in(const Handle& file) {
  std::vector<Link> links;
  const auto note = [](hid_t, const char* name, const H5L_info_t* link, void* found) -> herr_t {
    static_cast<std::vector<Link>*>(found)->push_back(
        {'/' + std::string(name), link->type == H5L_TYPE_HARD});
    return 0;
  };
  check(H5Lvisit(file.id(), H5_INDEX_NAME, H5_ITER_INC, note, &links));
  return links;
}

std::vector<hsize_t> shape_of(const Handle& dataset) {
  const Handle space(H5Dget_space(dataset.id()));
  std::vector<hsize_t> shape(H5S_MAX_RANK);
  const int dimensions = H5Sget_simple_extent_dims(space.id(), shape.data(), nullptr);
  check(dimensions);
  shape.resize(dimensions);
  return shape;
}

std::vector<double> read_all(const Handle& dataset) {
  std::vector<double> values(points_in(Handle(H5Dget_space(dataset.id()))));
  check(H5Dread(dataset.id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

void read_ranges(const Handle& dataset, std::span<const Interval> ranges,
                 std::span<double> values) {
  const Hyperslab slab(dataset, ranges);
  check(H5Dread(dataset.id(), H5T_NATIVE_DOUBLE, slab.in_memory.id(), slab.in_file.id(),
                H5P_DEFAULT, values.data()));
}

void read_box(const Handle& dataset, const Box& box, std::span<double> values) {
  read_ranges(dataset, std::array{box.v, box.x}, values);
}

bool has_attribute(const Handle& object, const char* name) {
  return H5Aexists(object.id(), name) > 0;
}

std::vector<double> numbers_attribute(const Handle& object, const char* name) {
  return read_attribute<double>(object, name, H5T_NATIVE_DOUBLE);
}

double number_attribute(const Handle& object, const char* name) {
  return numbers_attribute(object, name).front();
}

std::uint64_t count_attribute(const Handle& object, const char* name) {
  return read_attribute<std::uint64_t>(object, name, H5T_NATIVE_UINT64).front();
}

std::vector<std::string> texts_attribute(const Handle& object, const char* name) {
  const Handle attribute(H5Aopen(object.id(), name, H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute.id()));
  std::vector<std::string> texts;
  if (H5Tis_variable_str(type.id()) > 0) {
    for (char* text : read_attribute<char*>(object, name, type.id())) {
      texts.emplace_back(text == nullptr ? "" : text);
      H5free_memory(text);
    }
    return texts;
  }
  const std::size_t width = H5Tget_size(type.id());
  std::string padded(width * points_in(Handle(H5Aget_space(attribute.id()))), '\0');
  if (padded.empty()) throw Error(fmt::format("the attribute {} is empty", name));
  check(H5Aread(attribute.id(), type.id(), padded.data()));
  for (std::size_t at = 0; at < padded.size(); at += width) {
    texts.push_back(padded.substr(at, std::min(width, padded.find('\0', at) - at)));
  }
  return texts;
}

std::string text_attribute(const Handle& object, const char* name) {
  return texts_attribute(object, name).front();
}

ReadDistribution reader_of(Handle dataset, std::string origin) {
  return [dataset = std::make_shared<Handle>(std::move(dataset)), origin = std::move(origin)](
             const Box& box, std::span<double> values) {
    const ReadersTurn turn;
    try {
      read_box(*dataset, box, values);
    } catch (const Error& error) {
      throw InputError(fmt::format("{}: cannot read the array: {}; check the file and its disk",
                                   origin, error.what()));
    }
  };
}

}  // namespace vlasotile::hdf5
