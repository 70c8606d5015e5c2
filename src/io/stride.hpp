#pragma once

#include <array>
#include <span>
#include <vector>

#include "stepper/states.hpp"

// Keeping points 0, n, 2 n and so on of a grid.

namespace vlasotile {

/// The axis whose cell centres are the points kept.
[[nodiscard]] Axis every_nth(const Axis& axis, int stride);
[[nodiscard]] std::vector<double> every_nth(std::span<const double> values, int stride);
/// `stride` is in x and in v.
[[nodiscard]] LocalDistribution every_nth(const LocalDistribution& f, std::array<int, 2> stride);

}  // namespace vlasotile
