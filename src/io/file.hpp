#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/errors.hpp"

namespace vlasotile {

/// "cannot write <path>: <cause>; <remedy>", for the errno value `error`.
[[nodiscard]] RunError write_failure(const std::filesystem::path& path, int error);

/// An open result file. Every failure is a RunError.
class File {
 public:
  enum class Mode : std::uint8_t { create, existing, read_only };

  File(std::filesystem::path path, Mode mode);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  /// Adds all of `text` at the end, or none of it.
  void append(std::string_view text);
  /// Replaces the bytes from `offset` on.
  void write_at(std::int64_t offset, std::span<const std::byte> bytes);
  /// Claims disk space for the first `bytes`, so that a full disk shows now and not in a later
  /// write. False if the file system cannot, as NFS and Lustre on ZFS cannot.
  [[nodiscard]] bool reserve(std::int64_t bytes);
  /// Writes and syncs the first `bytes` as zeros, which reveals a full disk on any file system.
  void fill_with_zeros(std::int64_t bytes);
  /// Sets the length without allocating disk space.
  void resize(std::int64_t bytes);
  /// Returns once the contents are on the disk.
  void sync();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::int64_t size() const;
  /// Fills `bytes` with those from `offset` on. Any thread may call it.
  void read_at(std::int64_t offset, std::span<std::byte> bytes) const;
  /// Passes the whole file to `take`, chunk by chunk and in order.
  void read_in_chunks(const std::function<void(std::string_view)>& take) const;
  /// False once the file has been removed, moved, or replaced by another file of the same name.
  [[nodiscard]] bool is_still_at_path() const;
  /// Whether another program holds an exclusive flock, as HDF5 does on a file open for writing.
  [[nodiscard]] bool is_locked_by_a_writer() const;
  /// Closes the file, and opens whichever file is now at `path()`.
  void reopen();

 private:
  /// Returns how many it has read, which is 0 at the end of the file.
  std::size_t read_some(std::int64_t offset, std::span<std::byte> bytes) const;

  std::filesystem::path path_;
  int descriptor_;
};

/// Whether anything has this name, even a broken link.
[[nodiscard]] bool entry_exists(const std::filesystem::path& path);
/// Whether `path` names the same inode as the open `descriptor`.
[[nodiscard]] bool refers_to(int descriptor, const std::filesystem::path& path);

/// The contents of a regular file, cut off at `most_bytes`. nullopt if it cannot be read.
[[nodiscard]] std::optional<std::string> read_file(const std::filesystem::path& path,
                                                   std::size_t most_bytes = SIZE_MAX);

/// Also false if either file cannot be read.
[[nodiscard]] bool have_same_bytes(const std::filesystem::path& one,
                                   const std::filesystem::path& other);

inline constexpr std::string_view temporary_extension = ".partial";

/// The name under which `path` is written until it is complete. The extension differs, so that no
/// reader mistakes the temporary for a result.
[[nodiscard]] std::filesystem::path temporary_path(const std::filesystem::path& path);

/// Syncs `temporary_path(path)` and renames it to `path`. Throws RunError.
void publish(const std::filesystem::path& path);

/// Removes `temporary_path(path)`, if it exists.
void discard(const std::filesystem::path& path);

/// Replaces `path` so that a kill or a full disk leaves either the old file or the whole new one.
/// Throws RunError.
void write_file_atomically(const std::filesystem::path& path,
                           const std::function<void(File&)>& write);
void write_file_atomically(const std::filesystem::path& path, std::string_view text);

/// Removes a file, if it is there. Throws RunError.
void remove_file(const std::filesystem::path& path);

}  // namespace vlasotile
