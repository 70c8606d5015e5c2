#pragma once

#include <cstdint>

#include "comm/communicator.hpp"
#include "io/file.hpp"
#include "stepper/states.hpp"

namespace vlasotile {

/// Collective. Writes a [v][x] array, of which this rank holds `local`, into `file` at byte
/// `offset`. Whatever the decomposition, every write is contiguous and 1 to 3 MiB long, or the
/// whole array if that is smaller. Throws RunError on every rank.
void write_distributed_array(File& file, std::int64_t offset, const LocalDistribution& local,
                             const Communicator& ranks);

/// The peak buffer memory of `write_distributed_array` on one rank.
[[nodiscard]] double distributed_write_bytes(double array_points);

}  // namespace vlasotile
