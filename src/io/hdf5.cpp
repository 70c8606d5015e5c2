#include "io/hdf5.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <charconv>
#include <cstddef>
#include <utility>

namespace vlasotile::hdf5 {
namespace {

std::string innermost_cause() {
  std::string cause = "HDF5 gave no cause";
  const auto keep_first = [](unsigned depth, const H5E_error2_t* entry, void* text) -> herr_t {
    if (depth == 0 && entry->desc != nullptr) *static_cast<std::string*>(text) = entry->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  std::erase(cause, '\n');
  return cause;
}

Handle creation_without_times(hid_t kind) {
  Handle properties(H5Pcreate(kind));
  check(H5Pset_obj_track_times(properties.id(), false));
  return properties;
}

Handle scalar_space() { return Handle(H5Screate(H5S_SCALAR)); }

Handle array_space(std::initializer_list<hsize_t> shape) {
  return Handle(H5Screate_simple(static_cast<int>(shape.size()), shape.begin(), nullptr));
}

/// `width` includes the closing null.
Handle string_type(std::size_t width) {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type.id(), width));
  return type;
}

void write_attribute(const Handle& object, const char* name, hid_t type, const Handle& space,
                     const void* data) {
  const Handle attribute(H5Acreate2(object.id(), name, type, space.id(), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute.id(), type, data));
}

}  // namespace

QuietErrors::QuietErrors() {
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

QuietErrors::~QuietErrors() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

std::optional<int> Error::system_error() const {
  constexpr std::string_view label = "errno = ";
  const std::string_view text = what();
  const std::size_t at = text.find(label);
  int number = 0;
  if (at != std::string_view::npos) {
    std::from_chars(text.data() + at + label.size(), text.data() + text.size(), number);
  }
  return number > 0 ? std::optional(number) : std::nullopt;
}

void skip_clean_up_at_exit() {
  H5dont_atexit();
  // If HDF5 started after MPI, it would register its clean-up with MPI_Finalize.
  H5open();
}

std::string version() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  H5get_libversion(&major, &minor, &release);
  return fmt::format("{}.{}.{}", major, minor, release);
}

void check(hid_t status) {
  if (status < 0) throw Error(innermost_cause());
}

Handle::Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}

Handle::~Handle() {
  if (id_ != H5I_INVALID_HID) H5Idec_ref(id_);
}

void Handle::close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

Handle file_access() {
  Handle properties(H5Pcreate(H5P_FILE_ACCESS));
#if H5_VERSION_GE(1, 12, 1) || (H5_VERS_MINOR == 10 && H5_VERSION_GE(1, 10, 7))
  check(H5Pset_file_locking(properties.id(), false, true));
#endif
  return properties;
}

Handle create_file(const std::filesystem::path& path, hsize_t header_bytes) {
  const Handle creation = creation_without_times(H5P_FILE_CREATE);
  check(H5Pset_userblock(creation.id(), header_bytes));
  const Handle access = file_access();
  // HDF5 2 would otherwise write a later format, and so other bytes.
  check(H5Pset_libver_bounds(access.id(), H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST));
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation.id(), access.id()));
}

Handle create_group(const Handle& parent, const std::string& name) {
  return Handle(H5Gcreate2(parent.id(), name.c_str(), H5P_DEFAULT,
                           creation_without_times(H5P_GROUP_CREATE).id(), H5P_DEFAULT));
}

Handle create_dataset(const Handle& parent, const std::string& name,
                      std::initializer_list<hsize_t> shape) {
  const Handle creation = creation_without_times(H5P_DATASET_CREATE);
  check(H5Pset_alloc_time(creation.id(), H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(creation.id(), H5D_FILL_TIME_NEVER));
  return Handle(H5Dcreate2(parent.id(), name.c_str(), H5T_IEEE_F64LE, array_space(shape).id(),
                           H5P_DEFAULT, creation.id(), H5P_DEFAULT));
}

Handle open_dataset(const Handle& parent, const std::string& name) {
  return Handle(H5Dopen2(parent.id(), name.c_str(), H5P_DEFAULT));
}

std::int64_t offset_of(const Handle& dataset) {
  const haddr_t offset = H5Dget_offset(dataset.id());
  if (offset == HADDR_UNDEF) throw Error("an array does not lie in one piece");
  return static_cast<std::int64_t>(offset);
}

void write_all(const Handle& dataset, std::span<const double> values) {
  check(H5Dwrite(dataset.id(), H5T_NATIVE_DOUBLE, array_space({values.size()}).id(), H5S_ALL,
                 H5P_DEFAULT, values.data()));
}

Hyperslab::Hyperslab(const Handle& dataset, std::span<const Interval> ranges)
    : in_file(H5Dget_space(dataset.id())), in_memory(scalar_space()) {
  if (ranges.empty()) return;
  std::vector<hsize_t> start;
  std::vector<hsize_t> count;
  for (const Interval range : ranges) {
    start.push_back(range.lo);
    count.push_back(range.size());
  }
  check(H5Sselect_hyperslab(in_file.id(), H5S_SELECT_SET, start.data(), nullptr, count.data(),
                            nullptr));
  check(
      H5Sset_extent_simple(in_memory.id(), static_cast<int>(count.size()), count.data(), nullptr));
}

void write_box(const Handle& dataset, const Box& box, std::span<const double> values) {
  assert(std::ssize(values) == box.points());
  const Hyperslab slab(dataset, std::array{box.v, box.x});
  check(H5Dwrite(dataset.id(), H5T_NATIVE_DOUBLE, slab.in_memory.id(), slab.in_file.id(),
                 H5P_DEFAULT, values.data()));
}

void set_attribute(const Handle& object, const char* name, double value) {
  write_attribute(object, name, H5T_NATIVE_DOUBLE, scalar_space(), &value);
}

void set_attribute(const Handle& object, const char* name, std::uint32_t value) {
  write_attribute(object, name, H5T_NATIVE_UINT32, scalar_space(), &value);
}

void set_attribute(const Handle& object, const char* name, std::uint64_t value) {
  write_attribute(object, name, H5T_NATIVE_UINT64, scalar_space(), &value);
}

void set_attribute(const Handle& object, const char* name, std::span<const double> values) {
  write_attribute(object, name, H5T_NATIVE_DOUBLE, array_space({values.size()}), values.data());
}

void set_attribute(const Handle& object, const char* name, std::string_view text) {
  write_attribute(object, name, string_type(text.size() + 1).id(), scalar_space(),
                  std::string(text).c_str());
}

void set_attribute(const Handle& object, const char* name, const std::vector<std::string>& texts) {
  std::size_t width = 1;
  for (const std::string& text : texts) width = std::max(width, text.size() + 1);
  std::string padded;
  for (const std::string& text : texts) padded.append(text).append(width - text.size(), '\0');
  write_attribute(object, name, string_type(width).id(), array_space({texts.size()}),
                  padded.data());
}

}  // namespace vlasotile::hdf5
