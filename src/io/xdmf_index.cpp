#include "io/xdmf_index.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "io/file.hpp"
#include "io/hdf5_read.hpp"
#include "io/result_files.hpp"
#include "io/snapshot_file.hpp"

namespace vlasotile {
namespace {

constexpr std::string_view head = R"(<?xml version="1.0"?>
<Xdmf Version="2.0"><Domain>
<Grid Name="snapshots" GridType="Collection" CollectionType="Temporal">)";
constexpr std::string_view tail = "\n</Grid>\n</Domain></Xdmf>\n";
constexpr std::string_view entry_end = "\n</Grid>";
constexpr std::string_view room_opening = "<?spare ";
constexpr std::string_view before_step = R"(<Grid Name="step )";

/// A kill may have left part of an entry in the room.
std::string without_room(std::string text) {
  const std::size_t opening = text.find(room_opening);
  const std::size_t closing = text.rfind("?>");
  if (opening != std::string::npos && closing != std::string::npos && closing > opening) {
    text.erase(opening, closing + 2 - opening);
  }
  return text;
}

std::vector<Step> steps_listed_in(std::string_view text) {
  std::vector<Step> steps;
  for (std::size_t at = text.find(before_step); at != std::string_view::npos;
       at = text.find(before_step, at + 1)) {
    std::from_chars(text.data() + at + before_step.size(), text.data() + text.size(),
                    steps.emplace_back());
  }
  return steps;
}

/// Pads `text` so that a following `room_opening` lies within one page and is replaced atomically.
std::string aligned(std::string_view text) {
  return std::string(text).append(-text.size() % room_opening.size(), ' ');
}

std::string text_for(const std::string& entries, std::size_t room) {
  const std::string blank = room == 0 ? "" : fmt::format("{}{:{}}?>", room_opening, "", room);
  return fmt::format("{}{}{}{}", aligned(head), entries, blank, tail);
}

/// f as values on the cells of an image. Like HDF5, XDMF gives the slowest index first.
std::string xdmf_image_of(const hdf5::Handle& f, const std::string& species,
                          const std::string& location) {
  const std::vector<hsize_t> shape = hdf5::shape_of(f);
  const std::vector<double> corner = hdf5::numbers_attribute(f, "gridGlobalOffset");
  const std::vector<double> spacing = hdf5::numbers_attribute(f, "gridSpacing");
  if (shape.size() != 2 || corner.size() != 2 || spacing.size() != 2) {
    throw hdf5::Error("f does not have two axes");
  }
  return fmt::format(R"(
  <Grid Name="{0}">
    <Topology TopologyType="2DCoRectMesh" Dimensions="{1} {2}"/>
    <Geometry GeometryType="ORIGIN_DXDY">
      <DataItem Precision="8" Dimensions="2">{3} {4}</DataItem>
      <DataItem Precision="8" Dimensions="2">{5} {6}</DataItem>
    </Geometry>
    <Attribute Name="{0}_f" Center="Cell">
      <DataItem Format="HDF" Precision="8" Dimensions="{7} {8}">{9}</DataItem>
    </Attribute>
  </Grid>)",
                     species, shape[0] + 1, shape[1] + 1, corner[0], corner[1], spacing[0],
                     spacing[1], shape[0], shape[1], location);
}

}  // namespace

std::vector<Step> steps_in_index(const std::filesystem::path& output_folder) {
  return steps_listed_in(
      without_room(read_file(output_folder / result_name::snapshot_index).value_or("")));
}

XdmfIndex::XdmfIndex(std::filesystem::path output_folder, const Case& setup,
                     std::span<const Step> snapshots, Step kept_through, SetAside& aside)
    : folder_(std::move(output_folder)),
      path_(folder_ / result_name::snapshot_index),
      setup_(setup),
      aside_(aside),
      earlier_(snapshots.begin(), snapshots.end()) {
  const std::string entries = take_earlier_entries(kept_through);
  if (const auto old = read_file(path_); old && old_index_was_edited(without_room(*old), entries)) {
    aside_.keep_copy(path_, "has been edited, and is written anew");
  }
  rewrite(entries, 0);
}

/// The entry of a missing snapshot cannot be checked for edits, and is skipped.
bool XdmfIndex::old_index_was_edited(std::string_view text, std::string_view kept_entries) const {
  std::size_t at = 0;
  const auto consume = [&](std::string_view part) {
    const bool matches = text.compare(at, part.size(), part) == 0;
    at += matches ? part.size() : 0;
    return matches;
  };
  if (!consume(aligned(head))) return true;
  // Usually the kept entries match, which saves opening their snapshots a second time.
  consume(kept_entries);
  for (const Step step : steps_listed_in(text.substr(at))) {
    try {
      if (!consume(entry_for(step))) return true;
    } catch (const hdf5::Error&) {
      const std::size_t end = text.find(entry_end, at);
      if (end == std::string::npos) return true;
      at = std::min(text.find('\n', end + 1), text.size());
    }
  }
  return text.substr(at) != tail;
}

/// The axes are read from the snapshot, since a restart may have changed the stride.
std::string XdmfIndex::entry_for(Step step) const {
  const hdf5::QuietErrors quiet;
  const std::filesystem::path path = snapshot_files.path(folder_, step);
  const hdf5::Handle file = hdf5::open_for_reading(path);
  std::string entry = fmt::format(R"(
<Grid Name="step {}" GridType="Collection" CollectionType="Spatial">
  <Time Value="{}"/>)",
                                  step, setup_.time.at(step));
  for (const Species& species : setup_.species) {
    const std::string dataset = distribution_path(step, species);
    entry += xdmf_image_of(hdf5::open_dataset(file, dataset), species.name,
                           fmt::format("{}:{}", path.filename().string(), dataset));
  }
  return aligned(entry.append(entry_end));
}

std::string XdmfIndex::take_earlier_entries(Step through) {
  std::string entries;
  while (!earlier_.empty() && *earlier_.begin() <= through) {
    const Step step = earlier_.extract(earlier_.begin()).value();
    try {
      entries += entry_for(step);
    } catch (const hdf5::Error& error) {
      // An unreadable old snapshot is no reason to stop the run.
      aside_.warn(
          fmt::format("{} is left out of the index, as it cannot be read: {}; put back a copy",
                      snapshot_files.path(folder_, step).string(), error.what()));
    }
  }
  return entries;
}

void XdmfIndex::add(Step step) {
  earlier_.erase(step);
  std::string added = take_earlier_entries(step);
  try {
    added += entry_for(step);
  } catch (const hdf5::Error& error) {
    // A snapshot that has already been removed is reported at the end of the run instead.
    if (const std::filesystem::path path = snapshot_files.path(folder_, step); entry_exists(path)) {
      throw RunError(
          fmt::format("cannot read back {}: {}; check its disk", path.string(), error.what()));
    }
  }
  if (!file_ || !file_->is_still_at_path() || file_->size() != file_bytes_ ||
      added.size() > room_) {
    keep_if_edited();
    // Doubling keeps the copies few, but libxml2 refuses an instruction of over 10 MB.
    rewrite(added, std::clamp<std::size_t>(entries_.size() + added.size(), 16 << 10, 8 << 20));
    return;
  }
  // The entry overwrites the old opening, so its first bytes are written last.
  const auto opening_at = std::ssize(aligned(head)) + std::ssize(entries_);
  const std::string with_opening = added + std::string(room_opening);
  const std::span bytes = std::as_bytes(std::span(with_opening));
  file_->write_at(opening_at + std::ssize(room_opening), bytes.subspan(room_opening.size()));
  file_->write_at(opening_at, bytes.first(room_opening.size()));
  entries_ += added;
  room_ -= added.size();
}

std::vector<Step> XdmfIndex::forget_after(Step step) {
  const auto first = earlier_.upper_bound(step);
  std::vector<Step> later(first, earlier_.end());
  earlier_.erase(first, earlier_.end());
  return later;
}

void XdmfIndex::finish() {
  keep_if_edited();
  rewrite(take_earlier_entries(INT64_MAX), 0);
}

void XdmfIndex::keep_if_edited() {
  const std::optional<std::string> text = read_file(path_);
  if (!text || without_room(*text) == text_for(entries_, 0)) return;
  aside_.keep_copy(path_, "was edited during the run, and is written anew");
}

void XdmfIndex::rewrite(const std::string& added, std::size_t room) {
  // With the snapshots' folder gone there is nothing to list, and their loss is the error to
  // report.
  if ((entries_.empty() && added.empty()) || !entry_exists(path_.parent_path())) {
    remove_file(path_);
    return;
  }
  write_file_atomically(path_, text_for(entries_ + added, room));
  entries_ += added;
  room_ = room;
  file_bytes_ = file_.emplace(path_, File::Mode::existing).size();
}

}  // namespace vlasotile
