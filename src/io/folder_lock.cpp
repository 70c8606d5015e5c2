#include "io/folder_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "base/errors.hpp"
#include "io/file.hpp"

namespace vlasotile {

FolderLock::FolderLock(const std::filesystem::path& folder) : path_(folder / ".lock") {
  // A run that ends between the opening and the locking takes the file with it.
  constexpr int attempts = 8;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const bool existed = ::access(path_.c_str(), F_OK) == 0;
    descriptor_ = ::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) throw write_failure(path_, errno);
    const int error = ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
    if (error != EWOULDBLOCK && is_held()) {
      is_sure_ = error == 0 || !existed;
      return;
    }
    ::close(descriptor_);
    if (error == EWOULDBLOCK) break;
  }
  throw InputError(fmt::format(
      "the output folder {} is in use by another run; wait for that one to end, or choose another "
      "folder with --output",
      folder.string()));
}

bool FolderLock::is_held() const { return is_named(descriptor_, path_); }

FolderLock::~FolderLock() {
  if (is_held()) ::unlink(path_.c_str());
  ::close(descriptor_);
}

}  // namespace vlasotile
