#pragma once

#include <cstdint>
#include <span>

namespace vlasotile {

/// A hash of `values`, which stand at `first_index` onwards in some longer sequence. The hashes of
/// the sequence's parts add up, modulo 2^64 and in any order, to the hash of the whole.
[[nodiscard]] std::uint64_t hash_of(std::span<const double> values, std::uint64_t first_index);

}  // namespace vlasotile
