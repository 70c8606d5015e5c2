#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/interval.hpp"

namespace vlasotile {

/// A half-open rectangle of global indices; a value with no data.
struct Box {
  Interval x;
  Interval v;

  [[nodiscard]] constexpr bool empty() const { return x.empty() || v.empty(); }
  [[nodiscard]] constexpr std::int64_t points() const { return std::int64_t{x.size()} * v.size(); }
  [[nodiscard]] constexpr bool contains(const Box& other) const {
    return other.empty() || (x.contains(other.x) && v.contains(other.v));
  }
  friend constexpr auto operator<=>(const Box&, const Box&) = default;
};

constexpr Box intersect(const Box& a, const Box& b) {
  return {intersect(a.x, b.x), intersect(a.v, b.v)};
}

constexpr Box hull(const Box& a, const Box& b) {
  if (a.empty()) return b;
  if (b.empty()) return a;
  return {hull(a.x, b.x), hull(a.v, b.v)};
}

constexpr Box grow(const Box& box, const Box& offsets) {
  return {grow(box.x, offsets.x), grow(box.v, offsets.v)};
}

constexpr Box shrink(const Box& box, const Box& offsets) {
  return {shrink(box.x, offsets.x), shrink(box.v, offsets.v)};
}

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
