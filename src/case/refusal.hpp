#pragma once

#include <string>
#include <string_view>
#include <vector>

/// The wording that all messages about a case file share.
namespace vlasotile::case_file {

using Names = std::vector<std::string>;

/// Throws InputError with "<origin>: <cause>".
[[noreturn]] void refuse(std::string_view origin, std::string_view cause);

/// `text` as a TOML string, which also keeps control characters out of a message.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// "a, b or c", where `last_separator` is " or ".
[[nodiscard]] std::string listed(const Names& names, std::string_view last_separator);

/// `text` in lower case and with - for _, whatever the locale.
[[nodiscard]] std::string folded(std::string_view text);

/// "did you mean ...?" if a name in `valid` is a small edit distance from `name`; else `otherwise`.
[[nodiscard]] std::string suggestion_or(std::string_view name, const Names& valid,
                                        std::string_view otherwise);

// Unlike the functions of <cctype>, these ignore the locale.
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
constexpr bool is_name_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

/// `text` without leading and trailing `blanks`.
[[nodiscard]] std::string_view trimmed(std::string_view text, std::string_view blanks = " \t\r\n");

}  // namespace vlasotile::case_file
