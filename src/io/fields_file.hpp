#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/hdf5.hpp"
#include "io/set_aside.hpp"
#include "stepper/states.hpp"

namespace vlasotile {

/// Writes fields.h5, on one rank. Failures are RunErrors.
///
/// Extending an HDF5 dataset rewrites metadata, which a kill would leave torn. So the file is
/// preallocated with spare rows whose time is NaN, and a row is written in place as plain bytes,
/// its time last. To add or remove spare rows, the file is copied, with all that a user has added
/// to it, and renamed.
class FieldsFile {
 public:
  /// Keeps the old rows up to step `kept_through`. `setup` and `aside` must outlive this object.
  FieldsFile(std::filesystem::path path, const Case& setup, Step kept_through, SetAside& aside);

  /// The times in an existing file, NaN for spare rows. Changes nothing, and throws if a run of
  /// this case cannot append to the file.
  static std::vector<double> times_in(const std::filesystem::path& path, const Case& setup);

  /// Whether the rows already reach `step`.
  [[nodiscard]] bool has(Step step) const;
  /// Whether no spare row is left, so that `append` will reopen the file by name to copy it.
  [[nodiscard]] bool is_full() const { return std::ssize(times_) == capacity_; }
  void append(const Profiles& profiles);
  /// Writes the file again if it has been replaced or removed. Throws if it has been truncated.
  void restore_if_lost();
  /// Returns once the rows are on the disk.
  void flush();
  /// Removes the spare rows, and throws if another program has changed the rows.
  void finish();

  /// A dataset with a row for each time.
  struct Series {
    std::string name;
    /// The dataset with the coordinates along a row.
    std::string axis;
    int width = 0;
    std::int64_t offset = 0;
  };

 private:
  void rewrite(std::int64_t capacity);
  void lay_out(const hdf5::Handle& file, std::int64_t capacity);
  void copy_old_contents(const hdf5::Handle& old, const hdf5::Handle& file);
  void require_same_layout() const;
  /// Reads the rows of `file`, and writes them to `copy` if given. Throws if their hash has changed
  /// since they were last read or written.
  void read_rows(const hdf5::Handle& file, const hdf5::Handle* copy = nullptr);
  [[nodiscard]] bool has_additions() const;
  [[nodiscard]] std::int64_t row_bytes() const;

  std::filesystem::path path_;
  const Case& setup_;
  SetAside& aside_;
  std::vector<Series> series_;
  std::vector<double> times_;
  /// The byte at which the "time" dataset starts; 0 until this run has laid the file out.
  std::int64_t time_offset_ = 0;
  /// The rows that the file has room for; 0 if there is no file.
  std::int64_t capacity_ = 0;
  std::int64_t file_bytes_ = 0;
  /// The hash of the rows, once any have been read or written.
  std::optional<std::uint64_t> hash_;
  std::optional<File> file_;
};

}  // namespace vlasotile
