#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>

namespace vlasotile {

/// The largest |value|, or a NaN if there is one: without their signs, doubles order as their bits
/// do, with NaNs last.
inline double largest_magnitude(std::span<const double> values) {
  std::uint64_t largest = 0;
  for (const double value : values) {
    largest = std::max(largest, std::bit_cast<std::uint64_t>(std::abs(value)));
  }
  return std::bit_cast<double>(largest);
}

/// Adds term(0) .. term(count - 1) in a fixed order. Eight independent lanes hide the latency and
/// let the compiler vectorise without reordering anything.
template <typename Term>
double sum_of_terms(std::size_t count, Term term) {
  constexpr std::size_t lanes = 8;
  std::array<double, lanes> partial{};
  std::size_t first = 0;
  for (; first + lanes <= count; first += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) partial[lane] += term(first + lane);
  }
  double total = std::accumulate(partial.begin(), partial.end(), 0.0);
  for (; first < count; ++first) total += term(first);
  return total;
}

/// Over the length of `a`.
inline double dot(std::span<const double> a, std::span<const double> b) {
  return sum_of_terms(a.size(), [&](std::size_t i) { return a[i] * b[i]; });
}

inline double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace vlasotile
