#pragma once

#include <filesystem>
#include <optional>
#include <vector>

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
  [[nodiscard]] bool is_certain() const { return is_certain_; }

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
  bool is_certain_ = true;
};

/// A writable folder that is this run's alone while this lives. Only the root rank has one. Files
/// that a run does not write are never touched, and a folder that was made here and stays empty is
/// removed again.
class OutputFolder {
 public:
  /// Throws InputError, having changed nothing.
  explicit OutputFolder(std::filesystem::path path);

  /// The results that it held, without temporaries.
  [[nodiscard]] const std::vector<std::filesystem::path>& results() const { return results_; }
  /// Throws InputError if there are any.
  void refuse_results() const;
  /// False if the file system has no locks, and another run may be using the folder.
  [[nodiscard]] bool is_certainly_exclusive() const { return lock_.value().is_certain(); }

  /// These throw RunError. The first does if the path no longer leads to the folder that was
  /// claimed, since another run may then be using it.
  void require_still_ours() const;
  void remove_results() const;
  void remove_temporaries() const;

 private:
  /// Innermost first.
  struct NewFolders {
    std::vector<std::filesystem::path> paths;

    explicit NewFolders(const std::filesystem::path& folder);
    NewFolders(const NewFolders&) = delete;
    NewFolders& operator=(const NewFolders&) = delete;
    ~NewFolders();
  };

  void claim();

  std::filesystem::path path_;
  NewFolders new_folders_;
  std::optional<FolderLock> lock_;
  std::vector<std::filesystem::path> results_;
  std::vector<std::filesystem::path> temporaries_;
};

}  // namespace vlasotile
