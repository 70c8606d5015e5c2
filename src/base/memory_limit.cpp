#include "base/memory_limit.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/control_groups.hpp"
#include "base/read_number.hpp"

namespace vlasotile {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

double own_bytes(std::string_view label) {
  return 1024 * read_number("/proc/self/status", label).value_or(0);
}

double left_under(decltype(RLIMIT_AS) resource, std::string_view label_of_use) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return std::max(0.0, static_cast<double>(limit.rlim_cur) - own_bytes(label_of_use));
}

}  // namespace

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
