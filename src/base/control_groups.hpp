#pragma once

#include <filesystem>
#include <optional>

// The limits that batch systems and containers set, under cgroup v1 or v2. The tightest limit of
// this process's control group and its ancestors counts. `root` is where /proc and /sys are.

namespace vlasotile {

struct ProcessorQuota {
  double processors = 0;
  /// The folder of the control group, all of whose processes share the quota.
  std::filesystem::path group;
};

[[nodiscard]] std::optional<ProcessorQuota> processor_quota(
    const std::filesystem::path& root = "/");

/// The bytes that may still be taken; infinite without a limit. Cached files do not count as used,
/// since the kernel can drop them.
[[nodiscard]] double memory_left_in_control_groups(const std::filesystem::path& root = "/");

}  // namespace vlasotile
