#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "io/hdf5.hpp"
#include "stepper/states.hpp"

namespace vlasotile {

/// This rank's share of a [v][x] dataset.
struct DistributedArray {
  /// The dataset's path within the file.
  std::string dataset;
  const LocalDistribution* local = nullptr;
};

/// An HDF5 file that the root lays out and all ranks fill.
struct SharedFileContents {
  /// Runs on the root alone. It creates every group, attribute and dataset in the file it is given,
  /// and writes all but the distributed arrays.
  std::function<void(const hdf5::Handle& file)> lay_out;
  /// An upper bound on what `lay_out` writes, metadata included.
  std::int64_t layout_bytes = 0;
  /// The bytes of datasets that `lay_out` leaves unwritten, not counting `arrays`.
  std::int64_t spare_bytes = 0;
  /// The same datasets, in the same order, on every rank.
  std::vector<DistributedArray> arrays;
  /// Left free at the start of the file; see hdf5::create_file.
  int header_bytes = 0;
  /// Optional. Every rank calls it with the complete temporary file, before the rename, and with
  /// the byte offset of each array.
  std::function<void(const std::filesystem::path& file, std::span<const std::int64_t> offsets)>
      finish;
};

/// Writes `path`, and creates its subfolder if need be. Collective. The file appears whole or not
/// at all, its bytes do not depend on the ranks, and no rank stages more than a few MiB. On failure
/// every rank throws the same RunError.
void write_shared_file(const std::filesystem::path& path, const SharedFileContents& contents,
                       const Communicator& ranks);

}  // namespace vlasotile
