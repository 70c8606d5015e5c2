#pragma once

#include <cstddef>
#include <cstdint>

namespace vlasotile {

/// Counts time steps from the start of the run.
using Step = std::int64_t;
/// Counts stages from the start of the run. Stage n reads buffer n mod 2 and writes the other.
using StageIndex = std::int64_t;
/// A tile's index among the tiles of its rank.
using TileId = int;

constexpr int source_buffer_of(StageIndex stage) { return static_cast<int>(stage % 2); }

inline constexpr std::size_t cache_line_bytes = 64;

}  // namespace vlasotile
