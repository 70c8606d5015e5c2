#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>

namespace vlasotile {

/// The larger of |a| and |b|, or a NaN if there is one: without their signs, doubles order as their
/// bits do, with NaNs last.
inline double larger_magnitude(double a, double b) {
  return std::bit_cast<double>(std::max(std::bit_cast<std::uint64_t>(std::abs(a)),
                                        std::bit_cast<std::uint64_t>(std::abs(b))));
}

/// The largest of |term(0)| .. |term(count - 1)|, or a NaN if there is one.
template <typename Term>
double largest_term(std::size_t count, Term term) {
  // Independent lanes hide the latency. Doubling the bits drops the sign.
  std::array<std::uint64_t, 4> largest{};
  const auto raise = [&](std::size_t lane, std::size_t index) {
    largest[lane] = std::max(largest[lane], 2 * std::bit_cast<std::uint64_t>(term(index)));
  };
  std::size_t first = 0;
  for (; first + largest.size() <= count; first += largest.size()) {
    for (std::size_t lane = 0; lane < largest.size(); ++lane) raise(lane, first + lane);
  }
  for (; first < count; ++first) raise(0, first);
  return std::bit_cast<double>(std::ranges::max(largest) / 2);
}

inline double largest_magnitude(std::span<const double> values) {
  return largest_term(values.size(), [&](std::size_t i) { return values[i]; });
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

inline double sum_of_values(std::span<const double> values) {
  return sum_of_terms(values.size(), [&](std::size_t i) { return values[i]; });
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
