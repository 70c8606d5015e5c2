#include "base/resource_limits.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <limits>
#include <vector>

namespace vlasotile {
namespace {

namespace fs = std::filesystem;

constexpr double unlimited = std::numeric_limits<double>::infinity();

double own_bytes(std::string_view label) {
  return 1024 * read_number("/proc/self/status", label).value_or(0);
}

double left_under(decltype(RLIMIT_AS) resource, std::string_view label_of_use) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return std::max(0.0, static_cast<double>(limit.rlim_cur) - own_bytes(label_of_use));
}

struct ControlGroup {
  fs::path folder;
  bool is_version_2 = false;
};

/// This process's group under `controller`, and those above it. A container may show only the last.
std::vector<ControlGroup> groups_of(const std::string& controller, const fs::path& root) {
  std::vector<ControlGroup> groups;
  std::ifstream memberships(root / "proc/self/cgroup");
  // A line is "number:controller,controller:path", with no controller under version 2.
  for (std::string line; std::getline(memberships, line);) {
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first + 1, second - first - 1);
    const bool is_version_2 = controllers.empty();
    const bool has_controller =
        (',' + controllers + ',').find(',' + controller + ',') != std::string::npos;
    if (!is_version_2 && !has_controller) continue;
    const fs::path mount = root / "sys/fs/cgroup" / (is_version_2 ? "" : controller);
    for (fs::path group = line.substr(second + 1);; group = group.parent_path()) {
      groups.push_back({mount / group.relative_path(), is_version_2});
      if (group == group.parent_path()) break;
    }
  }
  return groups;
}

/// Not positive if it has no quota, which the files give as "max" or -1.
double processors_of(const ControlGroup& group) {
  if (!group.is_version_2) {
    return read_number(group.folder / "cpu.cfs_quota_us").value_or(0) /
           read_number(group.folder / "cpu.cfs_period_us").value_or(1);
  }
  std::ifstream file(group.folder / "cpu.max");
  file.imbue(std::locale::classic());
  double quota = 0;
  double period = 1;
  return file >> quota >> period ? quota / period : 0;
}

}  // namespace

std::optional<double> read_number(const fs::path& file, std::string_view label) {
  std::ifstream stream(file);
  stream.imbue(std::locale::classic());
  for (std::string word; !label.empty() && word != label && stream >> word;) {
  }
  double value = 0;
  return stream >> value ? std::optional(value) : std::nullopt;
}

std::optional<ProcessorQuota> processor_quota(const fs::path& root) {
  std::optional<ProcessorQuota> tightest;
  for (const ControlGroup& group : groups_of("cpu", root)) {
    const double processors = processors_of(group);
    // Of equal quotas the outer one is shared by more processes.
    if (processors > 0 && (!tightest || processors <= tightest->processors)) {
      tightest = {processors, group.folder};
    }
  }
  return tightest;
}

double memory_left_in_control_groups(const fs::path& root) {
  double left = unlimited;
  for (const auto& [folder, is_version_2] : groups_of("memory", root)) {
    const auto limit =
        read_number(folder / (is_version_2 ? "memory.max" : "memory.limit_in_bytes"));
    const auto used = read_number(folder / "memory.stat", is_version_2 ? "anon" : "total_rss");
    if (limit) left = std::min(left, *limit - used.value_or(0));
  }
  return left;
}

double available_memory_bytes() {
  const double machine = 1024 * read_number("/proc/meminfo", "MemAvailable:").value_or(unlimited);
  return std::min(machine, memory_left_in_control_groups());
}

double address_space_left() {
  return std::min(left_under(RLIMIT_AS, "VmSize:"), left_under(RLIMIT_DATA, "VmData:"));
}

double resident_bytes() { return own_bytes("VmRSS:"); }
double peak_resident_bytes() { return own_bytes("VmHWM:"); }

std::string format_bytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  std::size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

}  // namespace vlasotile
