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

/// A hash of `values`, which stand at `first_index` onwards in some longer sequence. The hashes of
/// the sequence's parts add up, modulo 2^64 and in any order, to the hash of the whole.
inline std::uint64_t hash_of(std::span<const double> values, std::uint64_t first_index) {
  std::uint64_t sum = 0;
  for (std::uint64_t index = first_index; const double value : values) {
    // The finaliser of SplitMix64 (Steele, Lea and Flood, "Fast splittable pseudorandom number
    // generators").
    std::uint64_t hash = std::bit_cast<std::uint64_t>(value) + ++index * 0x9e3779b97f4a7c15;
    hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9;
    hash = (hash ^ (hash >> 27)) * 0x94d049bb133111eb;
    sum += hash ^ (hash >> 31);
  }
  return sum;
}

}  // namespace vlasotile
