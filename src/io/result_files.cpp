#include "io/result_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>

#include "io/file.hpp"

namespace vlasotile {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> entries_of(const fs::path& folder) {
  if (!fs::exists(folder)) return {};
  std::vector<fs::path> entries{fs::directory_iterator(folder), {}};
  std::ranges::sort(entries);
  return entries;
}

std::optional<Step> step_in_name(const std::string& name, const StepFiles& series) {
  if (!name.starts_with(series.prefix)) return std::nullopt;
  Step step = -1;
  std::from_chars(name.data() + series.prefix.size(), name.data() + name.size(), step);
  if (step < 0 || series.path({}, step).filename() != name) return std::nullopt;
  return step;
}

bool is_marked_picture(const fs::path& file) {
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  const std::optional<std::string> bytes = read_file(file, most_bytes);
  return bytes && bytes->find(result_name::picture_mark) != std::string::npos;
}

}  // namespace

fs::path StepFiles::path(const fs::path& folder, Step step) const {
  return folder / subfolder / fmt::format("{}{:06}.h5", prefix, step);
}

std::vector<Step> StepFiles::steps_in(const fs::path& folder) const {
  std::vector<Step> steps;
  for (const fs::path& file : entries_of(folder / subfolder)) {
    if (const auto step = step_in_name(file.filename(), *this)) steps.push_back(*step);
  }
  std::ranges::sort(steps);
  return steps;
}

bool is_temporary(const fs::path& file) { return file.extension() == temporary_extension; }

std::vector<fs::path> files_of_a_run(const fs::path& folder) {
  std::vector<fs::path> files;
  const auto add_if_there = [&](std::string_view name) {
    for (const fs::path& file : {temporary_path(folder / name), folder / name}) {
      if (fs::exists(fs::symlink_status(file))) files.push_back(file);
    }
  };
  add_if_there(result_name::summary);
  for (const StepFiles& series : {checkpoint_files, snapshot_files}) {
    for (const fs::path& file : entries_of(folder / series.subfolder)) {
      const bool suffixed = is_temporary(file) || file.extension() == damaged_extension;
      if (step_in_name(suffixed ? file.stem() : file.filename(), series)) files.push_back(file);
    }
  }
  for (const std::string_view name : result_name::pictures) add_if_there(name);
  for (const std::string_view stem : result_name::picture_stems) {
    for (const std::string_view format : result_name::picture_formats) {
      const fs::path file = (folder / stem).concat(format);
      if (std::ranges::count(files, file) == 0 && is_marked_picture(file)) files.push_back(file);
    }
  }
  for (const std::string_view name :
       {result_name::snapshot_index, result_name::diagnostics, result_name::fields,
        result_name::trace, result_name::config}) {
    add_if_there(name);
  }
  return files;
}

}  // namespace vlasotile
