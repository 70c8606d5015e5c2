#pragma once

#include <string_view>

#include "case/refusal.hpp"

namespace vlasotile::case_file {

constexpr bool starts_name(char c) { return is_letter(c) || c == '_'; }
constexpr bool starts_number(char c) { return is_digit(c) || c == '.'; }

/// Splits any text into names, numbers, symbols and runs of non-ASCII bytes. ** becomes ^.
[[nodiscard]] Names tokens_of(std::string_view text);

/// The names that `text` mentions, whether or not it is a valid formula.
[[nodiscard]] Names names_in(std::string_view text);

}  // namespace vlasotile::case_file
