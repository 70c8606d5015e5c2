#include "io/arrays/raw_arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace vlasotile::arrays {
namespace {

/// IEEE 754's binary16 has a sign, 5 bits of exponent and 10 of fraction.
double from_half_precision(std::uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10U & 31U);
  const auto fraction = static_cast<double>(bits & 1023U);
  double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return bits >> 15U != 0 ? -size : size;
}

/// Reads the last index of each line in one piece.
void read_lines(const Bytes& file, const RawLayout& layout, const Shape& strides,
                std::span<const Interval> ranges, std::span<double> values) {
  const NumberType type = layout.type;
  std::size_t outer = ranges.size();
  std::size_t line_values = 1;
  for (; outer > 0 && line_values == 1 && strides[outer - 1] == type.bytes; --outer) {
    line_values = ranges[outer - 1].size();
  }
  std::vector<std::byte> bytes(line_values * type.bytes);
  for (std::size_t line = 0; line < values.size() / line_values; ++line) {
    std::int64_t offset = layout.offset;
    for (std::size_t rest = line, dimension = ranges.size(); dimension-- > 0;) {
      const std::size_t count = dimension < outer ? ranges[dimension].size() : 1;
      offset +=
          (ranges[dimension].lo + static_cast<std::int64_t>(rest % count)) * strides[dimension];
      rest /= count;
    }
    file.read(offset, bytes);
    for (std::size_t n = 0; n < line_values; ++n) {
      values[line * line_values + n] = type.decode(&bytes[n * type.bytes]);
    }
  }
}

}  // namespace

std::string Bytes::opening(std::size_t count) const {
  std::string text(std::min<std::size_t>(count, size), '\0');
  read(0, std::as_writable_bytes(std::span(text)));
  return text;
}

std::string NumberType::name() const {
  return fmt::format("{}{}", kind == 'f' ? "float" : kind == 'i' ? "int" : "uint", 8 * bytes);
}

double NumberType::decode(const std::byte* number) const {
  std::uint64_t bits = 0;
  for (int n = 0; n < bytes; ++n) {
    bits = bits << 8U |
           std::to_integer<unsigned>(number[order == std::endian::big ? n : bytes - 1 - n]);
  }
  if (kind == 'u') return static_cast<double>(bits);
  if (const int unused = 64 - 8 * bytes; kind == 'i') {
    return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
  }
  if (bytes == 8) return std::bit_cast<double>(bits);
  return bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                    : from_half_precision(bits);
}

ReadValues raw_reader(const Bytes& file, const RawLayout& layout) {
  // In floating point, as a damaged shape would overflow any integer.
  std::vector<double> steps(layout.shape.size());
  double step = layout.type.bytes;
  double end = static_cast<double>(layout.offset) + step;
  for (std::size_t dimension = steps.size(); dimension-- > 0;) {
    const auto size = static_cast<double>(layout.shape[dimension]);
    if (size == 0) throw Error("the array is empty; store f in it");
    steps[dimension] = dimension == 0 && size > 1 ? std::max(step, layout.record_bytes) : step;
    end += (size - 1) * steps[dimension];
    step *= size;
  }
  if (!(end <= static_cast<double>(file.size))) {
    throw Error(
        fmt::format("the file is truncated: it has {} bytes, and the array ends at {:.15g}; copy "
                    "or write it again",
                    file.size, end));
  }
  return [=, strides = Shape(steps.begin(), steps.end())](std::span<const Interval> ranges,
                                                          std::span<double> values) {
    read_lines(file, layout, strides, ranges, values);
  };
}

}  // namespace vlasotile::arrays
