#include "case/formula/tokens.hpp"

#include <cstddef>

namespace vlasotile::case_file {
namespace {

/// The length of the name, number, operator or run of non-ASCII bytes that `text` begins with.
std::size_t token_length(std::string_view text) {
  const auto end_of = [text](std::size_t at, auto belongs) {
    while (at < text.size() && belongs(text[at])) ++at;
    return at;
  };
  if (starts_name(text[0])) return end_of(0, is_name_character);
  if (!is_ascii(text[0])) return end_of(0, [](char c) { return !is_ascii(c); });
  if (starts_number(text[0])) {
    const std::size_t mantissa = end_of(0, starts_number);
    if (text.find_first_of("eE", mantissa) != mantissa) return mantissa;
    const bool has_sign = text.find_first_of("+-", mantissa) == mantissa + 1;
    const std::size_t digits = mantissa + (has_sign ? 2 : 1);
    const std::size_t end = end_of(digits, is_digit);
    return end > digits ? end : mantissa;
  }
  for (const std::string_view pair : {"**", "<=", ">=", "==", "!=", "&&", "||"}) {
    if (text.starts_with(pair)) return 2;
  }
  return 1;
}

}  // namespace

Names tokens_of(std::string_view text) {
  Names tokens;
  for (text = trimmed(text); !text.empty();) {
    const std::string_view token = text.substr(0, token_length(text));
    tokens.emplace_back(token == "**" ? "^" : token);
    text = trimmed(text.substr(token.size()));
  }
  return tokens;
}

Names names_in(std::string_view text) {
  Names names = tokens_of(text);
  std::erase_if(names, [](const std::string& token) { return !starts_name(token[0]); });
  return names;
}

}  // namespace vlasotile::case_file
