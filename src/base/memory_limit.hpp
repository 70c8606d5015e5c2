#pragma once

#include <string>

namespace vlasotile {

/// The memory that this machine has free, within any control group's limit; infinite if unknown.
[[nodiscard]] double available_memory_bytes();

/// The bytes that `ulimit -v` and `ulimit -d` still let this process map; infinite without limits.
[[nodiscard]] double address_space_left();

/// The resident memory of this process, with its libraries; 0 if unknown.
[[nodiscard]] double resident_bytes();
/// Its peak so far. getrusage would also count the memory of the parent process.
[[nodiscard]] double peak_resident_bytes();

/// Such as "1.5 GiB".
[[nodiscard]] std::string format_bytes(double bytes);

}  // namespace vlasotile
