#include "case/source_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <fstream>
#include <initializer_list>
#include <system_error>

#include "case/limits.hpp"
#include "case/load.hpp"
#include "case/refusal.hpp"

namespace vlasotile::case_file {
namespace {

constexpr auto npos = std::string_view::npos;

void check_size(std::string_view text, std::string_view file) {
  if (text.size() <= case_limits::file_bytes) return;
  refuse(file, fmt::format("the file is larger than {} bytes, the limit for a case file; give the "
                           "TOML file that describes the run",
                           case_limits::file_bytes));
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts,
                             [text](std::string_view part) { return text.find(part) != npos; });
}

bool has_decimal_comma(std::string_view value) {
  const std::size_t comma = value.find(',');
  return comma != npos && comma > 0 && comma + 1 < value.size() && is_digit(value[comma - 1]) &&
         is_digit(value[comma + 1]) && !contains_any(value, {"[", "(", "\"", "'"});
}

/// The remedy for a line, without its comment, that is not TOML.
std::string remedy_for(std::string_view line, std::string_view parser_message) {
  const std::size_t equals = line.find('=');
  const std::string_view value = equals == npos ? "" : trimmed(line.substr(equals + 1));
  if (contains_any(parser_message, {"redefine"})) return "give each key and section once";
  if (contains_any(line, {"\u201c", "\u201d", "\u201e", "\u2018", "\u2019"})) {
    return "replace the curly quotes with straight ones (\")";
  }
  if (contains_any(line, {"\u2212", "\u2013", "\u2014"})) return "replace the dash with a plain -";
  if (!std::ranges::all_of(line, is_ascii)) {
    return "retype the line in ASCII: it holds a special character, perhaps an invisible space";
  }
  if (line.starts_with("```")) return "remove the ``` lines, which were copied with the case";
  if (line.starts_with('%') || line.starts_with('!') || line.starts_with("//")) {
    return "start a comment with #";
  }
  if (equals == npos) return "write key = value or [section], and check the line before";
  if (contains_any(line.substr(0, equals), {"("})) {
    return "a function names no arguments; write name = \"a formula in x, v or t\" under "
           "[functions]";
  }
  if (value.empty()) return "write a value after the =";
  if (has_decimal_comma(value)) return "for a decimal comma write a point, as in 1.5";
  if (contains_any(value, {"\\"})) return "write the folders of a path with /, not with \\";
  if (value.ends_with(';')) return "remove the ; at the end of the line";
  if (contains_any(value, {"\"", "'"})) return "check that its quotes and brackets pair up";
  return "write numbers as in 0.5 or 1e-3, and put a formula or a word in \"quotes\"";
}

}  // namespace

std::size_t valid_utf8_length(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size()) {
    // A first byte has as many leading ones as its character has bytes; each later byte has one.
    const auto ones = [text](std::size_t n) {
      return n < text.size() ? std::countl_one(static_cast<unsigned char>(text[n])) : 0;
    };
    const int bytes = ones(at);
    if (bytes == 1 || bytes > 4) return at;
    for (int n = 1; n < bytes; ++n) {
      if (ones(at + n) != 1) return at;
    }
    at += std::max(bytes, 1);
  }
  return at;
}

std::string cleaned_text(std::string_view text, std::string_view file) {
  check_size(text, file);
  if (text.starts_with("\x89HDF")) {
    refuse(file, "this is an HDF5 file; give the TOML file that describes the run");
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") || text.find('\0') != npos) {
    refuse(file, "the file is UTF-16 or binary; save it as UTF-8 text");
  }
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  while (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (trimmed(text).empty()) refuse(file, "the file is empty; start from one of those in configs/");
  if (std::ranges::count(text, '.') > case_limits::dots) {
    refuse(file, fmt::format(
                     "the file has more than {} full stops, the limit for a case file; shorten it",
                     case_limits::dots));
  }

  std::string clean;
  for (std::size_t n = 0; n < text.size(); ++n) {
    if (!text.substr(n).starts_with("\r\n")) clean += text[n] == '\r' ? '\n' : text[n];
  }
  const std::string_view valid = std::string_view(clean).substr(0, valid_utf8_length(clean));
  if (valid.size() < clean.size()) {
    refuse(fmt::format("{}:{}", file, std::ranges::count(valid, '\n') + 1),
           "the line is not UTF-8; save the file as UTF-8 text");
  }
  return clean;
}

void refuse_syntax(std::string_view text, std::string_view file, std::size_t line,
                   std::string_view parser_message) {
  std::string section;
  std::string_view content;
  for (std::size_t n = 0; n < line && !text.empty(); ++n) {
    const std::string_view whole = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(whole.size() + 1, text.size()));
    content = trimmed(whole.substr(0, whole.find('#')));
    if (content.starts_with('[') && content.ends_with(']')) {
      section = fmt::format("{}.", trimmed(content.substr(1, content.size() - 2)));
    }
  }
  std::string origin = fmt::format("{}:{}", file, line);
  const std::string_view key = trimmed(content.substr(0, content.find('=')));
  if (!key.empty() && key != content && std::ranges::all_of(key, is_name_character)) {
    origin += fmt::format(": {}{}", section, key);
  }
  refuse(origin, fmt::format("not valid TOML ({}); {}", parser_message,
                             remedy_for(content, parser_message)));
}

}  // namespace vlasotile::case_file

namespace vlasotile {

std::string read_case_file(const std::filesystem::path& file) {
  const std::string name = file.string();
  if (std::error_code ignored; std::filesystem::is_directory(file, ignored)) {
    case_file::refuse(name, "this is a directory; give a case file, such as configs/landau.toml");
  }
  std::ifstream stream(file, std::ios::binary);
  // One byte past the limit shows that a file is too long, even if it is a pipe or has no end.
  std::string text(case_limits::file_bytes + 1, '\0');
  if (stream) stream.read(text.data(), std::ssize(text));
  if (!stream.is_open() || stream.bad()) {
    const std::string reason = std::generic_category().message(errno);
    case_file::refuse(name, fmt::format("cannot read the case file ({}); check the path", reason));
  }
  text.resize(static_cast<std::size_t>(stream.gcount()));
  case_file::check_size(text, name);
  return text;
}

}  // namespace vlasotile
