#include "io/hdf5_arrays.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <memory>

#include "io/hdf5_read.hpp"

namespace vlasotile {
namespace {

using hdf5::check;
using hdf5::Handle;

std::string type_name_of(const Handle& dataset) {
  const Handle type(H5Dget_type(dataset.id()));
  const std::size_t bits = 8 * H5Tget_size(type.id());
  switch (H5Tget_class(type.id())) {
    case H5T_FLOAT:
      return fmt::format("float{}", bits);
    case H5T_INTEGER:
      return fmt::format("{}int{}", H5Tget_sign(type.id()) == H5T_SGN_NONE ? "u" : "", bits);
    case H5T_COMPOUND:
      return "complex numbers or records";
    case H5T_ENUM:
      return "booleans or labels";
    case H5T_STRING:
      return "text";
    default:
      return "something other than numbers";
  }
}

H5T_class_t class_of_attribute(const Handle& object, const char* name) {
  if (!hdf5::has_attribute(object, name)) return H5T_NO_CLASS;
  const Handle attribute(H5Aopen(object.id(), name, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute.id())).id()) <= 0) {
    return H5T_NO_CLASS;
  }
  return H5Tget_class(Handle(H5Aget_type(attribute.id())).id());
}

void copy_attributes(const Handle& object, std::initializer_list<const char*> names,
                     arrays::OpenArray& open) {
  for (const char* name : names) {
    const H5T_class_t kind = class_of_attribute(object, name);
    if (kind == H5T_STRING) open.texts[name] = hdf5::texts_attribute(object, name);
    if (kind == H5T_FLOAT || kind == H5T_INTEGER) {
      open.numbers[name] = hdf5::numbers_attribute(object, name);
    }
  }
}

/// The first dimension scale of each index, from the lists of references in DIMENSION_LIST.
std::vector<hobj_ref_t> scale_references(const Handle& dataset, std::size_t rank) {
  std::vector<hobj_ref_t> firsts(rank);
  if (class_of_attribute(dataset, "DIMENSION_LIST") != H5T_VLEN) return firsts;
  const Handle attribute(H5Aopen(dataset.id(), "DIMENSION_LIST", H5P_DEFAULT));
  std::vector<hvl_t> lists(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute.id())).id()));
  check(H5Aread(attribute.id(), Handle(H5Tvlen_create(H5T_STD_REF_OBJ)).id(), lists.data()));
  for (std::size_t index = 0; index < lists.size(); ++index) {
    if (index < rank && lists[index].len > 0) {
      firsts[index] = *static_cast<hobj_ref_t*>(lists[index].p);
    }
    H5free_memory(lists[index].p);
  }
  return firsts;
}

arrays::Dimension dimension_of(const Handle& dataset, hobj_ref_t reference) {
  if (reference == 0) return {};
  const Handle scale(H5Rdereference2(dataset.id(), H5P_DEFAULT, H5R_OBJECT, &reference));
  std::string path(std::max<ssize_t>(H5Iget_name(scale.id(), nullptr, 0), 0), '\0');
  check(H5Iget_name(scale.id(), path.data(), path.size() + 1));
  return {path.substr(path.rfind('/') + 1), path};
}

/// netCDF-4 gives a dimension that has no coordinates a dataset with no values.
bool is_bare_dimension(const Handle& dataset) {
  return class_of_attribute(dataset, "NAME") == H5T_STRING &&
         hdf5::text_attribute(dataset, "NAME").starts_with("This is a netCDF dimension but not");
}

/// Empty if this HDF5 has all the filters that the dataset names.
std::string missing_filter_of(const Handle& dataset) {
  const Handle creation(H5Dget_create_plist(dataset.id()));
  for (int index = 0; index < H5Pget_nfilters(creation.id()); ++index) {
    std::array<char, 32> name{};
    const H5Z_filter_t filter = H5Pget_filter2(creation.id(), index, nullptr, nullptr, nullptr,
                                               name.size() - 1, name.data(), nullptr);
    if (H5Zfilter_avail(filter) <= 0) return fmt::format("{} (filter {})", name.data(), filter);
  }
  return "";
}

arrays::ReadValues values_reader(Handle opened) {
  return [dataset = std::make_shared<Handle>(std::move(opened))](std::span<const Interval> ranges,
                                                                 std::span<double> values) {
    const hdf5::ReadersTurn turn;
    try {
      hdf5::read_ranges(*dataset, ranges, values);
    } catch (const hdf5::Error& error) {
      const std::string filter = missing_filter_of(*dataset);
      if (filter.empty()) throw arrays::Error(explain_hdf5_error(error.what()));
      throw arrays::Error(
          fmt::format("the array, [{}] of {}, is compressed with {}, which this HDF5 lacks; store "
                      "it with gzip or no compression, or set HDF5_PLUGIN_PATH",
                      fmt::join(hdf5::shape_of(*dataset), "]["), type_name_of(*dataset), filter));
    }
  };
}

/// openPMD keeps an array under /data/<step>, whose attribute dt is the time step.
double age_of(const Handle& file, const std::string& path) {
  constexpr std::string_view base = "/data/";
  if (!path.starts_with(base)) return 0;
  std::int64_t step = 0;
  const char* end = std::from_chars(path.data() + base.size(), path.data() + path.size(), step).ptr;
  if (step <= 0 || *end != '/') return 0;
  const Handle iteration = hdf5::open_object(file, {path.data(), end});
  if (class_of_attribute(iteration, "dt") != H5T_FLOAT) return 0;
  return std::fmax(0, static_cast<double>(step) * hdf5::number_attribute(iteration, "dt"));
}

arrays::OpenArray open_array(const Handle& file, const arrays::StoredArray& array) {
  Handle dataset = hdf5::open_dataset(file, array.path);
  arrays::OpenArray open;
  // A component of an openPMD mesh may leave these to its group.
  const auto of_mesh = {"axisLabels", "dataOrder", "gridGlobalOffset", "gridSpacing", "gridUnitSI"};
  copy_attributes(hdf5::open_object(file, array.group()), of_mesh, open);
  copy_attributes(dataset, of_mesh, open);
  copy_attributes(dataset,
                  {"position", "unitSI", "scale_factor", "add_offset", "_FillValue",
                   "missing_value", "valid_min", "valid_max", "valid_range", "coordinates",
                   "_Unsigned", "MATLAB_class", "DIMENSION_LABELS"},
                  open);
  const std::vector<std::string> labels = open.texts_of("DIMENSION_LABELS");
  for (const hobj_ref_t reference : scale_references(dataset, array.shape.size())) {
    const std::size_t index = open.dimensions.size();
    arrays::Dimension& dimension = open.dimensions.emplace_back(dimension_of(dataset, reference));
    if (index < labels.size() && !labels[index].empty()) dimension.name = labels[index];
  }
  open.age = age_of(file, array.path);
  open.read = values_reader(std::move(dataset));
  return open;
}

/// Adds the object that a link leads to, if it is an array or might be one.
void add_to_listing(const std::shared_ptr<Handle>& file, const hdf5::Link& link,
                    arrays::Listing& listing) {
  const std::string& path = link.path;
  if (!link.is_hard && H5Oexists_by_name(file->id(), path.c_str(), H5P_DEFAULT) <= 0) return;
  arrays::StoredArray array;
  array.path = path;
  array.is_link = !link.is_hard;
  try {
    const Handle object = hdf5::open_object(*file, path);
    if (H5Iget_type(object.id()) != H5I_DATASET || is_bare_dimension(object)) return;
    for (const hsize_t size : hdf5::shape_of(object)) {
      array.shape.push_back(static_cast<std::int64_t>(size));
    }
    array.type = type_name_of(object);
    array.is_column_major = hdf5::has_attribute(object, "MATLAB_class");
  } catch (const hdf5::Error& error) {
    array.defect = explain_hdf5_error(error.what());
  }
  array.open = [file, array] {
    try {
      return open_array(*file, array);
    } catch (const hdf5::Error& error) {
      throw arrays::Error(explain_hdf5_error(error.what()));
    }
  };
  listing.push_back(array);
}

}  // namespace

std::string explain_hdf5_error(const std::string& cause) {
  if (cause.find("version") == std::string::npos && cause.find("unknown") == std::string::npos) {
    return cause + "; name a whole HDF5 file, and check its disk";
  }
  return fmt::format(
      "it is in a newer format than this program's HDF5 {} reads ({}); write it in the earliest "
      "format, as h5py does unless given a libver, or as .npy",
      hdf5::version(), cause);
}

arrays::Listing list_hdf5(const std::filesystem::path& path, const std::string& wanted) {
  const auto file = std::make_shared<Handle>(hdf5::open_for_reading(path));
  std::vector<hdf5::Link> links = hdf5::links_in(*file);
  if (!wanted.empty() && std::ranges::count(links, wanted, &hdf5::Link::path) == 0) {
    links.push_back({wanted, false});
  }
  arrays::Listing listing;
  for (const hdf5::Link& link : links) add_to_listing(file, link, listing);
  return listing;
}

}  // namespace vlasotile
