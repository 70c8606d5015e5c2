#include "io/output_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "base/errors.hpp"
#include "io/file.hpp"
#include "io/result_files.hpp"

namespace vlasotile {
namespace {

namespace fs = std::filesystem;

void require_writable(const fs::path& folder) {
  if (fs::exists(folder) && ::access(folder.c_str(), W_OK | X_OK) != 0) {
    throw fs::filesystem_error("access", folder, std::error_code(errno, std::generic_category()));
  }
}

}  // namespace

FolderLock::FolderLock(const std::filesystem::path& folder) : path_(folder / ".lock") {
  // Retries, because a run that ends between our open and our flock removes the file.
  constexpr int attempts = 8;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const bool existed = ::access(path_.c_str(), F_OK) == 0;
    descriptor_ = ::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) throw write_failure(path_, errno);
    const int error = ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
    if (error != EWOULDBLOCK && is_held()) {
      is_certain_ = error == 0 || !existed;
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

bool FolderLock::is_held() const { return refers_to(descriptor_, path_); }

FolderLock::~FolderLock() {
  if (is_held()) ::unlink(path_.c_str());
  ::close(descriptor_);
}

OutputFolder::NewFolders::NewFolders(const fs::path& folder) {
  // In normal form, so that "new/../old" is not taken for a folder that is missing.
  for (fs::path part = folder.lexically_normal(); part.has_relative_path() && !entry_exists(part);
       part = part.parent_path()) {
    paths.push_back(part);
  }
}

OutputFolder::NewFolders::~NewFolders() {
  for (const fs::path& folder : paths) ::rmdir(folder.c_str());
}

OutputFolder::OutputFolder(fs::path path) : path_(std::move(path)), new_folders_(path_) {
  try {
    claim();
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format(
        "cannot use '{}' for output: {}; choose another folder with --output",
        (error.path1().empty() ? path_ : error.path1()).string(), error.code().message()));
  } catch (const RunError& error) {
    throw InputError(error.what());
  }
}

void OutputFolder::claim() {
  fs::create_directories(path_);
  for (const fs::path& folder :
       {path_, path_ / snapshot_files.subfolder, path_ / checkpoint_files.subfolder}) {
    require_writable(folder);
  }
  lock_.emplace(path_);
  for (const fs::path& file : files_of_a_run(path_)) {
    (is_temporary(file) ? temporaries_ : results_).push_back(file);
  }
  // Permissions do not reveal a full disk, so write a byte. Skip this test if there are old files,
  // since removing them may free space.
  if (results_.empty() && temporaries_.empty()) {
    File(lock_->path(), File::Mode::existing).append("\n");
  }
}

void OutputFolder::refuse_results() const {
  if (results_.empty()) return;
  throw InputError(fmt::format(
      "the output folder {} already holds results, such as {}; pass --restart to go on from them, "
      "--overwrite to replace them, or choose another folder with --output",
      path_.string(), results_.back().lexically_relative(path_).string()));
}

void OutputFolder::require_still_ours() const {
  if (lock_.value().is_held()) return;
  throw RunError(fmt::format(
      "the output folder {} was moved or removed during the run, or its file .lock was, so nothing "
      "more is written there; if its results still exist, go on from them with --restart",
      path_.string()));
}

void OutputFolder::remove_results() const {
  for (const fs::path& file : results_) remove_file(file);
}

void OutputFolder::remove_temporaries() const {
  for (const fs::path& file : temporaries_) remove_file(file);
}

}  // namespace vlasotile
