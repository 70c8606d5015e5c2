#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// A case file as bytes and lines, before it is read as TOML.
namespace vlasotile::case_file {

/// `text` without a byte order mark and with \n for every line end. Refuses a text that is empty,
/// too long or not UTF-8.
[[nodiscard]] std::string cleaned_text(std::string_view text, std::string_view file);

/// Refuses `text` for a TOML syntax error on `line` (from 1), with the key and the likely remedy.
[[noreturn]] void refuse_syntax(std::string_view text, std::string_view file, std::size_t line,
                                std::string_view parser_message);

/// The length of the longest prefix of `text` that is valid UTF-8.
[[nodiscard]] std::size_t valid_utf8_length(std::string_view text);

}  // namespace vlasotile::case_file
