#pragma once

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "grid/box.hpp"

// A thin layer over HDF5: owned identifiers and checked calls. Files take no locks, which Lustre
// and NFS may refuse, and hold no time stamps, so that equal data give equal bytes.

namespace vlasotile::hdf5 {

/// A failed call. The message is HDF5's innermost cause; the caller adds the file and the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  /// The errno of the system call that failed, if one did.
  [[nodiscard]] std::optional<int> system_error() const;
};

/// Keeps HDF5 from printing its error stack while this object lives.
class QuietErrors {
 public:
  QuietErrors();
  QuietErrors(const QuietErrors&) = delete;
  QuietErrors& operator=(const QuietErrors&) = delete;
  ~QuietErrors();

 private:
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

/// HDF5 crashes in its clean-up at exit if a file has failed to close, as on a full disk. A program
/// that closes its own files calls this before MPI starts, to disable that clean-up.
void skip_clean_up_at_exit();

/// The version of the HDF5 library loaded at run time.
[[nodiscard]] std::string version();

/// Throws Error if `status` is negative.
void check(hid_t status);

/// Owns an identifier of any kind.
class Handle {
 public:
  /// Takes the result of an HDF5 call, and throws Error if that failed.
  explicit Handle(hid_t id) : id_(id) { check(id); }
  Handle(Handle&& other) noexcept;
  Handle& operator=(Handle&&) = delete;
  ~Handle();

  [[nodiscard]] hid_t id() const { return id_; }
  /// Unlike the destructor, reports a failure. Closing a file is what writes its metadata.
  void close();

 private:
  hid_t id_;
};

/// The properties with which every file is opened.
[[nodiscard]] Handle file_access();
/// Creates or truncates a file, for this process alone. The first `header_bytes` are HDF5's user
/// block: 0, or a power of two from 512 on.
[[nodiscard]] Handle create_file(const std::filesystem::path& path, hsize_t header_bytes = 0);

[[nodiscard]] Handle create_group(const Handle& parent, const std::string& name);
/// A contiguous float64 array whose place in the file is fixed at once, and left unfilled.
[[nodiscard]] Handle create_dataset(const Handle& parent, const std::string& name,
                                    std::initializer_list<hsize_t> shape);
[[nodiscard]] Handle open_dataset(const Handle& parent, const std::string& name);
/// The byte of the file at which the values of a contiguous dataset start.
[[nodiscard]] std::int64_t offset_of(const Handle& dataset);

/// The dataspaces for moving a range of each index: in the dataset, and in a dense array.
struct Hyperslab {
  Hyperslab(const Handle& dataset, std::span<const Interval> ranges);

  Handle in_file;
  Handle in_memory;
};

void write_all(const Handle& dataset, std::span<const double> values);
/// Writes part of a [v][x] array.
void write_box(const Handle& dataset, const Box& box, std::span<const double> values);

void set_attribute(const Handle& object, const char* name, double value);
void set_attribute(const Handle& object, const char* name, std::uint32_t value);
void set_attribute(const Handle& object, const char* name, std::uint64_t value);
void set_attribute(const Handle& object, const char* name, std::span<const double> values);
/// Strings are stored as fixed-length ASCII.
void set_attribute(const Handle& object, const char* name, std::string_view text);
void set_attribute(const Handle& object, const char* name, const std::vector<std::string>& texts);

}  // namespace vlasotile::hdf5
