#include "io/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>
#include <vector>

namespace vlasotile {
namespace {

constexpr std::int64_t transfer_bytes = std::int64_t{1} << 20;

std::string_view remedy_for(int error) {
  switch (error) {
    case ENOSPC:
    case EDQUOT:
      return "free some space, or choose another folder with --output";
    case EFBIG:
      return "raise the limit on file size (ulimit -f), or choose another disk with --output";
    case ENOENT:
    case ESTALE:
      return "keep the output folder in place during the run, on a disk that every rank sees";
    default:
      return "check the folder's permissions and its disk, or choose another with --output";
  }
}

int open_file(const std::filesystem::path& path, File::Mode mode) {
  constexpr mode_t as_umask_allows = 0666;
  const int access = mode == File::Mode::read_only ? O_RDONLY : O_RDWR;
  const int creation = mode == File::Mode::create ? O_CREAT | O_TRUNC : 0;
  const int descriptor = ::open(path.c_str(), access | O_CLOEXEC | creation, as_umask_allows);
  if (descriptor < 0) throw write_failure(path, errno);
  return descriptor;
}

/// Makes a rename durable where it can: some file systems cannot sync a folder.
void sync_folder_of(const std::filesystem::path& path) {
  const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

}  // namespace

RunError write_failure(const std::filesystem::path& path, int error) {
  return RunError{fmt::format("cannot write {}: {}; {}", path.string(),
                              std::generic_category().message(error), remedy_for(error))};
}

File::File(std::filesystem::path path, Mode mode)
    : path_(std::move(path)), descriptor_(open_file(path_, mode)) {}

File::~File() { ::close(descriptor_); }

void File::append(std::string_view text) {
  const off_t length_before = ::lseek(descriptor_, 0, SEEK_END);
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor_, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (const int error = errno; error != EINTR) {
      // If the part already written cannot be taken back, the first error is still the cause.
      [[maybe_unused]] const int status = ::ftruncate(descriptor_, length_before);
      throw write_failure(path_, error);
    }
  }
}

void File::write_at(std::int64_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (written < 0 && errno != EINTR) throw write_failure(path_, errno);
    if (written < 0) continue;
    bytes = bytes.subspan(written);
    offset += written;
  }
}

bool File::reserve(std::int64_t bytes) {
  // Not posix_fallocate: without file system support, that writes a byte to every block.
  while (::fallocate(descriptor_, 0, 0, bytes) != 0) {
    if (errno == EOPNOTSUPP || errno == ENOSYS || errno == EINVAL) return false;
    if (errno != EINTR) throw write_failure(path_, errno);
  }
  return true;
}

void File::fill_with_zeros(std::int64_t bytes) {
  const std::vector<std::byte> zeros(std::min(bytes, transfer_bytes));
  for (std::int64_t done = 0; done < bytes; done += transfer_bytes) {
    write_at(done, std::span(zeros).first(std::min(bytes - done, transfer_bytes)));
  }
  sync();
}

std::size_t File::read_some(std::int64_t offset, std::span<std::byte> bytes) const {
  for (;;) {
    const ssize_t count = ::pread(descriptor_, bytes.data(), bytes.size(), offset);
    if (count >= 0) return count;
    if (errno == EINTR) continue;
    throw RunError(fmt::format("cannot read {}: {}; check its disk", path_.string(),
                               std::generic_category().message(errno)));
  }
}

void File::read_at(std::int64_t offset, std::span<std::byte> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const std::size_t count = read_some(offset + done, bytes.subspan(done));
    if (count == 0) {
      throw RunError(fmt::format("{} was cut short while it was read; try again", path_.string()));
    }
    done += count;
  }
}

void File::read_in_chunks(const std::function<void(std::string_view)>& take) const {
  std::string part(transfer_bytes, '\0');
  for (std::int64_t offset = 0;;) {
    const std::size_t count = read_some(offset, std::as_writable_bytes(std::span(part)));
    if (count == 0) return;
    take(std::string_view(part).substr(0, count));
    offset += count;
  }
}

std::int64_t File::size() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) throw write_failure(path_, errno);
  return status.st_size;
}

bool File::is_still_at_path() const { return refers_to(descriptor_, path_); }

bool File::is_locked_by_a_writer() const {
  if (::flock(descriptor_, LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
  ::flock(descriptor_, LOCK_UN);
  return false;
}

void File::reopen() { ::close(std::exchange(descriptor_, open_file(path_, Mode::existing))); }

void File::resize(std::int64_t bytes) {
  if (::ftruncate(descriptor_, bytes) != 0) throw write_failure(path_, errno);
}

void File::sync() {
  // EINVAL: a file, such as a device, that has no disk behind it.
  if (::fsync(descriptor_) != 0 && errno != EINVAL) throw write_failure(path_, errno);
}

bool entry_exists(const std::filesystem::path& path) {
  std::error_code absent;
  return std::filesystem::exists(std::filesystem::symlink_status(path, absent));
}

bool refers_to(int descriptor, const std::filesystem::path& path) {
  struct stat opened{};
  struct stat named{};
  return ::fstat(descriptor, &opened) == 0 && ::stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino && opened.st_dev == named.st_dev;
}

std::optional<std::string> read_file(const std::filesystem::path& path, std::size_t most_bytes) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  std::ifstream file;
  if (!error) file.open(path, std::ios::binary);
  if (!file.is_open()) return std::nullopt;
  std::string text(std::min<std::uintmax_t>(size, most_bytes), '\0');
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  return text;
}

bool have_same_bytes(const std::filesystem::path& one, const std::filesystem::path& other) {
  std::array files{std::ifstream(one, std::ios::binary), std::ifstream(other, std::ios::binary)};
  std::array<std::string, 2> parts;
  while (files[0] && parts[0] == parts[1]) {
    for (std::size_t index = 0; index < files.size(); ++index) {
      parts[index].resize(transfer_bytes);
      parts[index].resize(files[index].read(parts[index].data(), transfer_bytes).gcount());
    }
  }
  return parts[0] == parts[1] && files[0].eof() && files[1].eof();
}

std::filesystem::path temporary_path(const std::filesystem::path& path) {
  return std::filesystem::path(path) += temporary_extension;
}

void publish(const std::filesystem::path& path) {
  File(temporary_path(path), File::Mode::existing).sync();
  std::error_code error;
  std::filesystem::rename(temporary_path(path), path, error);
  if (error) throw write_failure(path, error.value());
  sync_folder_of(path);
}

void write_file_atomically(const std::filesystem::path& path,
                           const std::function<void(File&)>& write) {
  try {
    File temporary(temporary_path(path), File::Mode::create);
    write(temporary);
    publish(path);
  } catch (const RunError&) {
    discard(path);
    throw;
  }
}

void write_file_atomically(const std::filesystem::path& path, std::string_view text) {
  write_file_atomically(path, [&](File& file) { file.append(text); });
}

void remove_file(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::remove(path, error);
  if (error) throw write_failure(path, error.value());
}

void discard(const std::filesystem::path& path) {
  std::error_code ignored;
  std::filesystem::remove(temporary_path(path), ignored);
}

}  // namespace vlasotile
