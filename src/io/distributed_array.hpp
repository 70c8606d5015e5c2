#pragma once

#include <cstdint>

#include "comm/communicator.hpp"
#include "io/file.hpp"
#include "stepper/states.hpp"

namespace vlasotile {

/// Collective. Writes a [v][x] array, of which this rank has `local`, into `file` from the byte
/// `offset` on. However the ranks share it, every write is contiguous and of 1 to 3 MiB, or the
/// whole array if that is smaller. Throws RunError on every rank.
void write_distributed_array(File& file, std::int64_t offset, const LocalDistribution& local,
                             const Communicator& ranks);

/// The most memory that this takes on a rank.
[[nodiscard]] double distributed_write_bytes(double array_points);

}  // namespace vlasotile
