#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

/// Intercepts pwrite and fallocate, so that a test can watch the calls and make them fail.
namespace vlasotile::system_calls {

struct Write {
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
};

struct Watch {
  /// Every pwrite of this process.
  std::vector<Write> writes;
  /// As on NFS, or on Lustre with ZFS.
  bool lacks_fallocate = false;
  /// A write of at least this many bytes reports success, but lands with a byte changed.
  std::size_t garbles_from = SIZE_MAX;
};

/// The process-wide settings and record, always active; each test resets them.
Watch& watch();

/// The bytes that this process has read so far, by the kernel's count.
[[nodiscard]] std::int64_t bytes_read();

}  // namespace vlasotile::system_calls
