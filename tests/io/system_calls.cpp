#include "tests/io/system_calls.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "base/resource_limits.hpp"

namespace vlasotile::system_calls {

Watch& watch() {
  static Watch the_watch;
  return the_watch;
}

std::int64_t bytes_read() {
  return static_cast<std::int64_t>(read_number("/proc/self/io", "rchar:").value_or(0));
}

}  // namespace vlasotile::system_calls

using vlasotile::system_calls::watch;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.

ssize_t pwrite(int descriptor, const void* data, size_t bytes, off_t offset) {
  watch().writes.push_back({offset, static_cast<std::int64_t>(bytes)});
  const ssize_t written = syscall(SYS_pwrite64, descriptor, data, bytes, offset);
  if (bytes >= watch().garbles_from) {
    const auto garbled = static_cast<char>(~*static_cast<const char*>(data));
    syscall(SYS_pwrite64, descriptor, &garbled, size_t{1}, offset);
  }
  return written;
}

int fallocate(int descriptor, int mode, off_t offset, off_t bytes) {
  if (!watch().lacks_fallocate) {
    return static_cast<int>(syscall(SYS_fallocate, descriptor, mode, offset, bytes));
  }
  errno = EOPNOTSUPP;
  return -1;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
