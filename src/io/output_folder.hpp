#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "io/folder_lock.hpp"

namespace vlasotile {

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
  [[nodiscard]] bool is_surely_ours() const { return lock_.value().is_sure(); }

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
