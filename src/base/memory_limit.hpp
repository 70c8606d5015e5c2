#pragma once

#include <string>

namespace vlasotile {

/// What this machine can still give, within any control group's limit; infinite if unknown.
[[nodiscard]] double available_memory_bytes();

/// What `ulimit -v` and `ulimit -d` still let this process map; infinite without them.
[[nodiscard]] double address_space_left();

/// What this process holds now, with its libraries; 0 if unknown.
[[nodiscard]] double resident_bytes();
/// The most that it has held. getrusage would count what its parent held when it was started.
[[nodiscard]] double peak_resident_bytes();

/// Such as "1.5 GiB".
[[nodiscard]] std::string format_bytes(double bytes);

}  // namespace vlasotile
