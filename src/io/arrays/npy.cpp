// A .npy file has six bytes of magic, two of version, the length of its header, and the header: a
// Python dict such as {'descr': '<f8', 'fortran_order': False, 'shape': (48, 32), }.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "case/refusal.hpp"
#include "io/arrays/raw_arrays.hpp"

namespace vlasotile::arrays {
namespace {

using case_file::trimmed;

[[noreturn]] void refuse_npy(std::string_view cause) {
  throw Error(fmt::format("its .npy header {}; write it again with numpy.save", cause));
}

/// All that follows a key of the dict and its colon.
std::string_view after_key(std::string_view header, std::string_view key) {
  for (const char quote : {'\'', '"'}) {
    const std::size_t at = header.find(fmt::format("{0}{1}{0}", quote, key));
    if (at == std::string_view::npos) continue;
    const std::string_view rest = trimmed(header.substr(at + key.size() + 2));
    if (rest.starts_with(':')) return trimmed(rest.substr(1));
  }
  refuse_npy(fmt::format("has no {}", key));
}

bool is_in_fortran_order(std::string_view header) {
  const std::string_view value = after_key(header, "fortran_order");
  if (value.starts_with("True") || value.starts_with("False")) return value.starts_with("True");
  refuse_npy("has a fortran_order that is neither True nor False");
}

Shape npy_shape(std::string_view header) {
  std::string_view rest = after_key(header, "shape");
  const std::size_t end = rest.find(')');
  if (!rest.starts_with('(') || end == std::string_view::npos) refuse_npy("has no shape");
  Shape shape;
  for (rest = trimmed(rest.substr(1, end - 1)); !rest.empty();) {
    std::int64_t size = 0;
    const auto [next, error] = std::from_chars(rest.data(), rest.data() + rest.size(), size);
    // Python 2 wrote an L after a long integer.
    rest = trimmed(rest.substr(next - rest.data()), " L");
    if (error != std::errc() || size < 0 || !(rest.empty() || rest.starts_with(','))) {
      refuse_npy("has a shape that is no list of sizes");
    }
    if (shape.size() == most_dimensions) {
      refuse_npy(fmt::format("has more than {} dimensions", most_dimensions));
    }
    shape.push_back(size);
    if (!rest.empty()) rest = trimmed(rest.substr(1));
  }
  return shape;
}

/// `code` starts with a quoted type such as '<f8'. Empty if it is no real number of up to 8 bytes.
std::optional<NumberType> npy_number_type(std::string_view code) {
  if (code.size() < 5 || code[4] != code[0] || code.find_first_of("<>|") != 1) return std::nullopt;
  const NumberType type{code[2], code[3] - '0',
                        code[1] == '>' ? std::endian::big : std::endian::little};
  const bool is_integer = type.kind == 'i' || type.kind == 'u';
  const bool has_size =
      type.bytes == 2 || type.bytes == 4 || type.bytes == 8 || (type.bytes == 1 && is_integer);
  return has_size && (is_integer || type.kind == 'f') ? std::optional(type) : std::nullopt;
}

std::string describe_other_type(std::string_view code) {
  if (code.starts_with('[')) return "records";
  const char kind = code.size() > 2 ? code[2] : '?';
  if (kind == 'c') return "complex numbers";
  if (kind == 'b') return "booleans";
  if (kind == 'f') return "long doubles, which differ between machines";
  return kind == 'O' ? "Python objects" : "text or dates";
}

}  // namespace

Listing list_npy(const Bytes& file) {
  constexpr std::size_t length_offset = 8;
  const std::string opening = file.opening(length_offset + 4 + most_npy_header_bytes);
  if (opening.size() < length_offset + 4) refuse_npy("is truncated");
  const int version = static_cast<unsigned char>(opening[6]);
  if (version < 1 || version > 3) refuse_npy(fmt::format("is of version {}, not 1 to 3", version));
  const NumberType length_type{'u', version == 1 ? 2 : 4};
  const auto length = static_cast<std::size_t>(
      length_type.decode(reinterpret_cast<const std::byte*>(&opening[length_offset])));
  if (length > most_npy_header_bytes) {
    refuse_npy(fmt::format("has {} bytes, and the limit is {}", length, most_npy_header_bytes));
  }
  const std::size_t start = length_offset + length_type.bytes;
  if (start + length > opening.size()) refuse_npy("is truncated");
  const std::string_view header = std::string_view(opening).substr(start, length);

  const std::string_view code = after_key(header, "descr");
  const std::optional<NumberType> type = npy_number_type(code);
  StoredArray array{"", npy_shape(header), type ? type->name() : describe_other_type(code),
                    is_in_fortran_order(header), nullptr};
  if (array.is_column_major) std::ranges::reverse(array.shape);
  array.open = [file, type, shape = array.shape,
                offset = static_cast<std::int64_t>(start + length)] {
    return OpenArray{std::vector<Dimension>(shape.size()),
                     {},
                     {},
                     type ? raw_reader(file, {*type, shape, offset}) : nullptr};
  };
  return {array};
}

}  // namespace vlasotile::arrays
