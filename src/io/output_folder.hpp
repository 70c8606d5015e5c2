#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace vlasotile {

/// Keeps other runs out of a folder with an flock on <folder>/.lock, which the destructor removes.
/// The system releases the lock when a process dies, so a file left by a kill blocks nobody.
class FolderLock {
 public:
  /// Throws InputError if another run holds the lock, and RunError if the file cannot be made.
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// False once the file, or a folder above it, has been moved or removed.
  [[nodiscard]] bool is_held() const;
  /// False if the lock file already existed and the file system has no locks to show it stale.
  [[nodiscard]] bool is_certain() const { return is_certain_; }

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
  bool is_certain_ = true;
};

/// A writable folder, locked for this run while this object lives. Only the root rank has one.
/// Files that a run does not write are never touched, and a newly created folder that stays empty
/// is removed again.
class OutputFolder {
 public:
  /// Throws InputError, having changed nothing.
  explicit OutputFolder(std::filesystem::path path);

  /// The result files found when the folder was claimed, without temporaries.
  [[nodiscard]] const std::vector<std::filesystem::path>& results() const { return results_; }
  /// Throws InputError if `results()` is not empty.
  void refuse_results() const;
  /// False if the file system has no locks, and another run may be using the folder.
  [[nodiscard]] bool is_certainly_exclusive() const { return lock_.value().is_certain(); }

  /// These three throw RunError. `require_still_ours` throws if the path no longer leads to the
  /// locked folder, since another run may then be using the path.
  void require_still_ours() const;
  void remove_results() const;
  void remove_temporaries() const;

 private:
  /// The folders that this run creates, innermost first. The destructor removes the empty ones.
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
