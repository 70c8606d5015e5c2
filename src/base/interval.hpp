#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>

namespace vlasotile {

/// The indices lo <= i < hi.
struct Interval {
  int lo = 0;
  int hi = 0;

  [[nodiscard]] constexpr int size() const { return std::max(hi - lo, 0); }
  [[nodiscard]] constexpr bool empty() const { return hi <= lo; }
  [[nodiscard]] constexpr bool contains(int index) const { return lo <= index && index < hi; }
  [[nodiscard]] constexpr bool contains(Interval other) const {
    return other.empty() || (lo <= other.lo && other.hi <= hi);
  }
  friend constexpr auto operator<=>(const Interval&, const Interval&) = default;
};

constexpr Interval shift(Interval interval, int by) { return {interval.lo + by, interval.hi + by}; }

constexpr Interval intersect(Interval a, Interval b) {
  return {std::max(a.lo, b.lo), std::min(a.hi, b.hi)};
}

/// The smallest interval that holds both.
constexpr Interval hull(Interval a, Interval b) {
  if (a.empty()) return b;
  if (b.empty()) return a;
  return {std::min(a.lo, b.lo), std::max(a.hi, b.hi)};
}

/// Every index + offset.
constexpr Interval grow(Interval indices, Interval offsets) {
  return {indices.lo + offsets.lo, indices.hi + offsets.hi - 1};
}

/// The indices that every one of `offsets` takes into `indices`: the inverse of `grow`.
constexpr Interval shrink(Interval indices, Interval offsets) {
  return {indices.lo - offsets.lo, indices.hi - offsets.hi + 1};
}

/// Every -offset.
constexpr Interval mirror(Interval offsets) { return {1 - offsets.hi, 1 - offsets.lo}; }

/// The items of `holder`, when `items` are divided into consecutive, nearly equal shares.
constexpr Interval share_of(int holder, int items, int holders) {
  const auto start = [&](std::int64_t of) { return static_cast<int>(of * items / holders); };
  return {start(holder), start(holder + 1)};
}

/// The inverse of `share_of`.
constexpr int holder_of(int item, int items, int holders) {
  return static_cast<int>(((item + std::int64_t{1}) * holders - 1) / items);
}

}  // namespace vlasotile
