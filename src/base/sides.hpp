#pragma once

#include <array>
#include <string_view>

// The two ends of the x axis, by number.

namespace vlasotile {

inline constexpr int left_side = 0;
inline constexpr int right_side = 1;
inline constexpr int both_sides[] = {left_side, right_side};

template <typename T>
using PerSide = std::array<T, 2>;

[[gnu::always_inline]] constexpr int opposite(int side) { return 1 - side; }
/// The direction along x from that end into the box.
[[gnu::always_inline]] constexpr int inward(int side) { return side == left_side ? 1 : -1; }
constexpr std::string_view side_name(int side) { return side == left_side ? "left" : "right"; }

}  // namespace vlasotile
