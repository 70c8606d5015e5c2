#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace vlasotile {

// The limits that batch systems and containers set, under cgroup v1 or v2. The tightest limit of
// this process's control group and its ancestors counts. `root` is where /proc and /sys are.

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

/// The memory that this machine has free, within any control group's limit; infinite if unknown.
[[nodiscard]] double available_memory_bytes();

/// The bytes that `ulimit -v` and `ulimit -d` still let this process map; infinite without limits.
[[nodiscard]] double address_space_left();

/// The resident memory of this process, with its libraries; 0 if unknown.
[[nodiscard]] double resident_bytes();
/// Its peak so far. getrusage would also count the memory of the parent process.
[[nodiscard]] double peak_resident_bytes();

/// The number after the word `label` in a file of /proc or /sys, or with no label its first word.
[[nodiscard]] std::optional<double> read_number(const std::filesystem::path& file,
                                                std::string_view label = {});

/// Such as "1.5 GiB".
[[nodiscard]] std::string format_bytes(double bytes);

}  // namespace vlasotile
