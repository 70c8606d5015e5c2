#pragma once

#include <cstddef>
#include <cstdint>

/// The largest input that a case file may hold.
namespace vlasotile::case_limits {

inline constexpr std::size_t file_bytes = 65536;
/// toml++ recurses once for each part of a dotted key, and sets no limit of its own.
inline constexpr std::ptrdiff_t dots = 8192;
inline constexpr std::size_t formula_characters = 4096;
inline constexpr std::size_t name_characters = 64;
inline constexpr std::size_t constants = 1000;
inline constexpr std::size_t functions = 200;
/// The highest that random_modes sums.
inline constexpr int harmonics = 16384;
inline constexpr int points = 1 << 26;
inline constexpr std::int64_t steps = 1'000'000'000'000;
inline constexpr int modes = 1024;

}  // namespace vlasotile::case_limits
