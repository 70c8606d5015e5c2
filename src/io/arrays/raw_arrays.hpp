#pragma once

#include <bit>
#include <cstddef>

#include "io/arrays/stored_array.hpp"

// Formats whose arrays lie in the file as plain numbers, after a header that is parsed here.

namespace vlasotile::arrays {

inline constexpr std::size_t most_npy_header_bytes = 1 << 16;
inline constexpr std::size_t most_netcdf_header_bytes = 1 << 20;
inline constexpr std::size_t most_netcdf_name_bytes = 256;
inline constexpr std::size_t most_dimensions = 32;

struct Bytes {
  std::int64_t size = 0;
  /// Is asked only for bytes that exist. Any thread may call it.
  std::function<void(std::int64_t offset, std::span<std::byte>)> read;

  /// The first `count` bytes, or as many as there are.
  [[nodiscard]] std::string opening(std::size_t count) const;
};

struct NumberType {
  /// As in NumPy: 'f' for floating point, 'i' and 'u' for integers.
  char kind = 'f';
  int bytes = 8;
  std::endian order = std::endian::little;

  [[nodiscard]] std::string name() const;
  [[nodiscard]] double decode(const std::byte* number) const;
};

struct RawLayout {
  NumberType type;
  Shape shape;
  std::int64_t offset = 0;
  /// The bytes from one value of the first index to the next, if there is a gap between them.
  double record_bytes = 0;
};

/// Throws Error if the file ends before the array does.
[[nodiscard]] ReadValues raw_reader(const Bytes& file, const RawLayout& layout);

/// NumPy's .npy, in versions 1 to 3. Throws Error.
[[nodiscard]] Listing list_npy(const Bytes& file);
/// netCDF in the classic formats CDF-1, CDF-2 and CDF-5. Throws Error.
[[nodiscard]] Listing list_classic_netcdf(const Bytes& file);

}  // namespace vlasotile::arrays
