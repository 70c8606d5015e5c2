#include "base/hash.hpp"

#include <bit>

namespace vlasotile {

std::uint64_t hash_of(std::span<const double> values, std::uint64_t first_index) {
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
