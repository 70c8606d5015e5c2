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
/// Extending an HDF5 dataset rewrites metadata, which a kill would leave torn. So the file is laid
/// out whole, with spare rows whose time is NaN, and a row is plain bytes written in place, its
/// time last. To gain or shed spare rows the file is copied, with all that a user has added to it,
/// and renamed.
class FieldsFile {
 public:
  /// Keeps the rows of an existing file up to a step. `setup` and `aside` must outlive it.
  FieldsFile(std::filesystem::path path, const Case& setup, Step kept_through, SetAside& aside);

  /// Of an existing file, its spare rows included. Changes nothing, and throws if a run of this
  /// case cannot go on with the file.
  static std::vector<double> times_in(const std::filesystem::path& path, const Case& setup);

  /// Whether the last row is of this step, or a later one.
  [[nodiscard]] bool has(Step step) const;
  /// Whether the next row makes it write a new file, and so look the old one up by name.
  [[nodiscard]] bool is_full() const { return std::ssize(times_) == capacity_; }
  void append(const Profiles& profiles);
  /// Puts the file back if it has been replaced or removed, and throws if it has been cut short.
  void restore_if_lost();
  /// Returns once the rows are on the disk.
  void flush();
  /// Sheds the spare rows, and throws if another program has changed the rows.
  void finish();

  /// A dataset with a row for each time.
  struct Series {
    std::string name;
    int width = 0;
    std::int64_t offset = 0;
  };

 private:
  void rewrite(std::int64_t capacity);
  void lay_out(const hdf5::Handle& file, std::int64_t capacity);
  void copy_old_contents(const hdf5::Handle& old, const hdf5::Handle& file);
  void require_same_layout() const;
  /// Copies them into `copy`, if that is given. Throws if they are not as they were last read or
  /// written.
  void read_rows(const hdf5::Handle& file, const hdf5::Handle* copy = nullptr);
  [[nodiscard]] bool has_additions() const;
  [[nodiscard]] std::int64_t row_bytes() const;

  std::filesystem::path path_;
  const Case& setup_;
  SetAside& aside_;
  std::vector<Series> series_;
  std::vector<double> times_;
  /// 0 until this run has laid the file out.
  std::int64_t time_offset_ = 0;
  /// The rows that the file has room for; 0 if there is no file.
  std::int64_t capacity_ = 0;
  std::int64_t file_bytes_ = 0;
  /// The hash of the rows, once any have been read or written.
  std::optional<std::uint64_t> hash_;
  std::optional<File> file_;
};

}  // namespace vlasotile
