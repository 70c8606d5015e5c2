#pragma once

#include <filesystem>

namespace vlasotile {

/// Keeps other runs out of a folder, by a lock on a file that is there while this lives. The system
/// releases the lock when a process dies, so the file that a kill leaves is in nobody's way.
class FolderLock {
 public:
  /// Throws InputError if another run holds it, and RunError if the file cannot be made.
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// False once the file, or a folder above it, has been moved or removed.
  [[nodiscard]] bool is_held() const;
  /// False if the file was there before, and the file system has no locks to tell why.
  [[nodiscard]] bool is_sure() const { return is_sure_; }

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
  bool is_sure_ = true;
};

}  // namespace vlasotile
