#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "grid/box.hpp"

namespace vlasotile {

/// Calls visit(band, values) for the rows of a box, a few at a time, with a dense buffer for
/// their values: about 1 MB, which stays in the cache between a read and a write.
template <typename Visit>
void for_each_band(const Box& box, Visit visit) {
  constexpr int band_points = 1 << 17;
  if (box.empty()) return;
  const int band_rows = std::clamp(band_points / box.x.size(), 1, box.v.size());
  std::vector<double> room(Box{box.x, {0, band_rows}}.points());
  for (int row = box.v.lo; row < box.v.hi; row += band_rows) {
    const Box band{box.x, intersect(box.v, {row, row + band_rows})};
    visit(band, std::span(room).first(band.points()));
  }
}

}  // namespace vlasotile
