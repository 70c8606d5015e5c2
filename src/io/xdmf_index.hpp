#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "case/case.hpp"
#include "io/set_aside.hpp"

namespace vlasotile {

/// Writes snapshots/index.xmf, on one rank. Failures are RunErrors.
///
/// The file is valid XML at every instant, yet is not copied for each snapshot. Its entries are
/// followed by "room": blanks inside a `<?spare ?>` processing instruction, which readers skip. A
/// new entry and a new `<?spare` are written into the room, overwriting the old `<?spare` last.
class XdmfIndex {
 public:
  /// Lists the folder's `snapshots` up to step `kept_through`. Later snapshots, left by a killed
  /// run, are listed only as this run passes their steps, since it may replace them. An index that
  /// has been edited is set aside. `setup` and `aside` must outlive this object.
  XdmfIndex(std::filesystem::path output_folder, const Case& setup, std::span<const Step> snapshots,
            Step kept_through, SetAside& aside);

  /// Lists a snapshot that has just been written. Steps ascend.
  void add(Step step);
  /// Returns the steps after `step` that have a snapshot of an earlier run, and never lists them.
  [[nodiscard]] std::vector<Step> forget_after(Step step);
  /// Lists the old snapshots that the run has not reached, and removes the room.
  void finish();

 private:
  [[nodiscard]] std::string entry_for(Step step) const;
  [[nodiscard]] std::string take_earlier_entries(Step through);
  [[nodiscard]] bool old_index_was_edited(std::string_view text,
                                          std::string_view kept_entries) const;
  void keep_if_edited();
  void rewrite(const std::string& added, std::size_t room);

  std::filesystem::path folder_;
  std::filesystem::path path_;
  const Case& setup_;
  SetAside& aside_;
  /// The snapshots of earlier runs that are not listed yet.
  std::set<Step> earlier_;
  std::string entries_;
  std::size_t room_ = 0;
  std::optional<File> file_;
  std::int64_t file_bytes_ = 0;
};

/// The steps that the folder's index lists; none if it has no index.
[[nodiscard]] std::vector<Step> steps_in_index(const std::filesystem::path& output_folder);

}  // namespace vlasotile
