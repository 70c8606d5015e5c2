#include "io/set_aside.hpp"

#include <fmt/format.h>

#include <system_error>
#include <utility>

namespace vlasotile {

namespace fs = std::filesystem;

SetAside::SetAside(fs::path output_folder, std::function<void(const std::string&)> warn)
    : output_folder_(std::move(output_folder)), warn_(std::move(warn)) {}

fs::path SetAside::free_place_for(const fs::path& file) {
  const fs::path name = file.lexically_relative(output_folder_);
  const auto numbered = [&] { return output_folder_ / "set-aside" / std::to_string(number_); };
  if (number_ == 0 || entry_exists(numbered() / name)) {
    for (++number_; entry_exists(numbered());) ++number_;
  }
  const fs::path place = numbered() / name;
  std::error_code error;
  fs::create_directories(place.parent_path(), error);
  if (error) throw write_failure(place, error.value());
  return place;
}

void SetAside::move(const std::vector<fs::path>& files, std::string_view cause) {
  if (files.empty()) return;
  fs::path place;
  for (const fs::path& file : files) {
    place = free_place_for(file);
    std::error_code error;
    fs::rename(file, place, error);
    // The snapshots' folder may be a link to another disk.
    if (error == std::errc::cross_device_link && fs::copy_file(file, place, error)) {
      remove_file(file);
    }
    if (error) throw write_failure(place, error.value());
  }
  warn_(fmt::format("{}; moved to {}", cause, place.parent_path().string()));
}

void SetAside::keep_copy(const fs::path& file, std::string_view cause) {
  const fs::path place = free_place_for(file);
  std::error_code error;
  const fs::path target = fs::canonical(file, error);
  fs::create_hard_link(target, place, error);
  if (error) fs::copy_file(target, place, error);
  if (error) throw write_failure(place, error.value());
  warn_(fmt::format("{} {}; that version is kept as {}", file.string(), cause, place.string()));
}

void SetAside::restore(File& file) {
  if (file.is_still_at_path()) return;
  const fs::path& path = file.path();
  if (std::error_code absent; fs::exists(path, absent)) {
    keep_copy(path, "was replaced during the run, which puts its own back");
  } else {
    warn_(path.string() + " was moved or removed during the run, which writes it again");
  }
  write_file_atomically(path, [&](File& copy) {
    file.read_in_chunks([&](std::string_view part) { copy.append(part); });
  });
  file.reopen();
}

RunError changed_in_place(const fs::path& path) {
  return RunError{fmt::format(
      "another program changed {} during the run, so rows may be lost; edit only copies of a run's "
      "files, and go on from the last checkpoint with --restart",
      path.string())};
}

RunError cannot_resume(const fs::path& path, std::string_view cause, std::string_view remedy) {
  return RunError{
      fmt::format("cannot go on with {}: {}; {}, or move it away to go on without its rows",
                  path.string(), cause, remedy)};
}

}  // namespace vlasotile
