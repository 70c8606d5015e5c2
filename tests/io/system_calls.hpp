#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

/// Stands between the writers and the system, so that a test can watch their calls and fail them.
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

/// In force at all times; a test resets it.
Watch& watch();

/// All that this process has read so far, by the kernel's count.
[[nodiscard]] std::int64_t bytes_read();

}  // namespace vlasotile::system_calls
