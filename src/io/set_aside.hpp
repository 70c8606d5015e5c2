#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/file.hpp"

namespace vlasotile {

/// Keeps what a run would otherwise overwrite or drop, in a new numbered folder under
/// <output folder>/set-aside, which no run reads or empties. Each call warns with its `cause` and
/// the new place. Failures are RunErrors.
class SetAside {
 public:
  SetAside(std::filesystem::path output_folder, std::function<void(const std::string&)> warn);

  void move(const std::vector<std::filesystem::path>& files, std::string_view cause);
  /// Keeps a hard link to, or a copy of, a file that a rename is about to replace.
  void keep_copy(const std::filesystem::path& file, std::string_view cause);
  /// If the open `file` has been moved, removed or replaced, writes its contents to its path again
  /// and reopens it. A file found at that path is set aside first.
  void restore(File& file);
  /// Only warns, for a loss that leaves nothing to keep.
  void warn(const std::string& loss) const { warn_(loss); }

 private:
  /// An unused path for `file` under set-aside. Creates its folder.
  [[nodiscard]] std::filesystem::path free_place_for(const std::filesystem::path& file);

  std::filesystem::path output_folder_;
  std::function<void(const std::string&)> warn_;
  /// The number of the current subfolder; 0 until a file is set aside.
  int number_ = 0;
};

/// The error for a file that this run keeps open and another program has overwritten.
[[nodiscard]] RunError changed_in_place(const std::filesystem::path& path);
/// The error for an old diagnostics.csv or fields.h5 that a restart cannot append to.
[[nodiscard]] RunError cannot_resume(const std::filesystem::path& path, std::string_view cause,
                                     std::string_view remedy);

}  // namespace vlasotile
