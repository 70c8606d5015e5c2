#include "grid/tiling.hpp"

#include <algorithm>

namespace vlasotile {

std::vector<AxisPart> AxisTiling::split(Interval interval) const {
  std::vector<AxisPart> parts;
  for (int cell = interval.lo; cell < interval.hi; cell = parts.back().cells.hi) {
    if (const Interval inside = with_images(); !inside.contains(cell)) {
      const Interval beyond{cell,
                            cell < inside.lo ? std::min(interval.hi, inside.lo) : interval.hi};
      parts.push_back({beyond, AxisPart::outside, beyond});
      continue;
    }
    const int wrapped = column_of(cell, periodic ? points : 2 * points);
    if (wrapped >= points) {
      const int end = 2 * points - wrapped;
      const int tile = (end - 1) / tile_points;
      const Interval part{cell, std::min(interval.hi, cell + end - cells(tile).lo)};
      parts.push_back({part, tile, {end - part.size(), end}, true});
      continue;
    }
    const int tile = wrapped / tile_points;
    const Interval part{cell, std::min(interval.hi, cell + cells(tile).hi - wrapped)};
    parts.push_back({part, tile, shift(part, wrapped - cell)});
  }
  return parts;
}

std::vector<int> AxisTiling::tiles_under(Interval interval) const {
  std::vector<int> found;
  for (const AxisPart& part : split(interval)) {
    if (part.tile != AxisPart::outside) found.push_back(part.tile);
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace vlasotile
