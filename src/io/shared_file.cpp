#include "io/shared_file.hpp"

#include <fmt/format.h>

#include <optional>
#include <system_error>

#include "base/errors.hpp"
#include "io/distributed_array.hpp"
#include "io/file.hpp"

// A file that HDF5 fails to close stays open, and can crash a host program at its exit. So the disk
// is asked for its space by plain system calls before HDF5 needs it. One process then writes all
// the metadata, and the ranks fill the arrays with plain writes, each of them checked.

namespace vlasotile {
namespace {

namespace fs = std::filesystem;

/// Leaves a closed file of its final length, and returns where each array starts in it.
std::vector<std::int64_t> lay_out_file(const fs::path& path, const SharedFileContents& contents,
                                       std::int64_t array_bytes) {
  // Only the innermost folder is made: if the run's own is gone, the write must fail.
  std::error_code error;
  if (path.has_parent_path()) fs::create_directory(path.parent_path(), error);
  if (error) throw write_failure(path.parent_path(), error.value());

  // Only tests that the space is available: HDF5 truncates the file again when it creates it.
  File space(path, File::Mode::create);
  if (!space.reserve(contents.layout_bytes)) space.fill_with_zeros(contents.layout_bytes);
  space.resize(contents.layout_bytes + contents.spare_bytes + array_bytes);

  hdf5::Handle file = hdf5::create_file(path, contents.header_bytes);
  contents.lay_out(file);
  std::vector<std::int64_t> offsets;
  offsets.reserve(contents.arrays.size());
  for (const DistributedArray& array : contents.arrays) {
    offsets.push_back(hdf5::offset_of(hdf5::open_dataset(file, array.dataset)));
  }
  file.close();
  // If the file system cannot reserve space, a full disk shows in a later write or sync.
  (void)space.reserve(space.size());
  return offsets;
}

/// Collective.
std::vector<std::int64_t> lay_out_on_root(const fs::path& path, const SharedFileContents& contents,
                                          const Communicator& ranks) {
  std::uint64_t points = 0;
  for (const DistributedArray& array : contents.arrays) points += array.local->box.points();
  const auto array_bytes = static_cast<std::int64_t>(ranks.sum(points) * sizeof(double));
  std::vector<std::int64_t> offsets(contents.arrays.size());
  ranks.on_root([&] {
    const hdf5::QuietErrors quiet;
    try {
      offsets = lay_out_file(temporary_path(path), contents, array_bytes);
    } catch (const hdf5::Error& error) {
      if (const auto number = error.system_error()) throw write_failure(path, *number);
      throw RunError(fmt::format(
          "cannot write {}: {}; check the disk and its free space, or choose another folder with "
          "--output",
          path.string(), error.what()));
    }
  });
  for (std::int64_t& offset : offsets) {
    offset = static_cast<std::int64_t>(ranks.sum(static_cast<std::uint64_t>(offset)));
  }
  return offsets;
}

void fill_arrays(const fs::path& path, const std::vector<DistributedArray>& arrays,
                 std::span<const std::int64_t> offsets, const Communicator& ranks) {
  if (arrays.empty()) return;
  std::optional<File> file;
  ranks.run_and_share_errors([&] { file.emplace(path, File::Mode::existing); });
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    write_distributed_array(file.value(), offsets[index], *arrays[index].local, ranks);
  }
  ranks.run_and_share_errors([&] { file.value().sync(); });
}

}  // namespace

void write_shared_file(const fs::path& path, const SharedFileContents& contents,
                       const Communicator& ranks) {
  try {
    const std::vector<std::int64_t> offsets = lay_out_on_root(path, contents, ranks);
    fill_arrays(temporary_path(path), contents.arrays, offsets, ranks);
    if (contents.finish) contents.finish(temporary_path(path), offsets);
    ranks.on_root([&] { publish(path); });
  } catch (const RunError&) {
    ranks.on_root([&] { discard(path); });
    throw;
  }
}

}  // namespace vlasotile
