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
  /// For a file that is about to be replaced by a rename, and keeps its name until then.
  void keep_copy(const std::filesystem::path& file, std::string_view cause);
  /// If an open file has lost its name, writes it anew under that name, and goes on with the new
  /// one. A file that has taken the name is kept.
  void restore(File& file);
  /// For a loss that leaves nothing to keep.
  void warn(const std::string& loss) const { warn_(loss); }

 private:
  /// In a folder that exists.
  [[nodiscard]] std::filesystem::path free_place_for(const std::filesystem::path& file);

  std::filesystem::path output_folder_;
  std::function<void(const std::string&)> warn_;
  /// 0 until the first file comes.
  int number_ = 0;
};

/// For a file that this run keeps open, and whose bytes another program has overwritten.
[[nodiscard]] RunError changed_in_place(const std::filesystem::path& path);
/// For an old file of rows that a restart cannot append to.
[[nodiscard]] RunError cannot_resume(const std::filesystem::path& path, std::string_view cause,
                                     std::string_view remedy);

}  // namespace vlasotile
