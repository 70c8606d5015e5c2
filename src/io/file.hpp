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
  /// Writes and syncs that many, which shows a full disk on any file system.
  void fill_with_zeros(std::int64_t bytes);
  /// Sets the length, which claims no space.
  void resize(std::int64_t bytes);
  /// Returns once the contents are on the disk.
  void sync();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::int64_t size() const;
  /// Passes all of its bytes to `take`, in order.
  void read_in_chunks(const std::function<void(std::string_view)>& take) const;
  /// False once it has been removed, moved, or replaced by another file of its name.
  [[nodiscard]] bool is_still_at_path() const;
  /// Whether another program holds it as HDF5 holds a file that it has opened for writing.
  [[nodiscard]] bool is_locked_by_a_writer() const;
  /// Goes on with the file that now has the name.
  void reopen();

 private:
  std::filesystem::path path_;
  int descriptor_;
};

/// Whether anything has this name, even a broken link.
[[nodiscard]] bool entry_exists(const std::filesystem::path& path);
/// Whether `path` leads to the open file.
[[nodiscard]] bool refers_to(int descriptor, const std::filesystem::path& path);

/// The first `bytes` of a regular file, or all if it has fewer. Empty if it cannot be read.
[[nodiscard]] std::optional<std::string> read_file(const std::filesystem::path& path,
                                                   std::size_t most_bytes = SIZE_MAX);

/// False also if one cannot be read.
[[nodiscard]] bool have_same_bytes(const std::filesystem::path& one,
                                   const std::filesystem::path& other);

inline constexpr std::string_view temporary_extension = ".partial";

/// The name under which `path` is written until it is whole. It has another extension, so that no
/// reader takes it for a result.
[[nodiscard]] std::filesystem::path temporary_path(const std::filesystem::path& path);

/// Syncs the temporary of `path` and renames it to `path`. Throws RunError.
void publish(const std::filesystem::path& path);

/// Removes the temporary of `path`, if there is one.
void discard(const std::filesystem::path& path);

/// Replaces `path` so that a kill or a full disk leaves either the old file or the whole new one.
/// Throws RunError.
void write_file_atomically(const std::filesystem::path& path,
                           const std::function<void(File&)>& write);
void write_file_atomically(const std::filesystem::path& path, std::string_view text);

/// Removes a file, if it is there. Throws RunError.
void remove_file(const std::filesystem::path& path);

}  // namespace vlasotile
