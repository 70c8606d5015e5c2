#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// A case file's keys and values, before they are given a meaning.
namespace vlasotile::case_file {

struct Value {
  enum class Kind : std::uint8_t { number, string, boolean, list, other };

  Kind kind = Kind::other;
  double number = 0;
  /// A string's content, "true" or "false", or for Kind::other a description such as "a table".
  std::string text;
  std::vector<Value> items;
};

/// `value` as TOML; a number reads back to the same bits.
[[nodiscard]] std::string to_toml(const Value& value);

/// A value as typed on a command line: TOML, in which the quotes around strings are optional.
[[nodiscard]] Value parse_value(std::string_view text);

inline constexpr std::string_view command_line = "command line";

struct Entry {
  Value value;
  /// "landau.toml:14", or `command_line`.
  std::string place;
  /// True if the key comes from an override and is not in the file.
  bool added = false;
};

struct Document {
  std::string file;
  /// By dotted key.
  std::map<std::string, Entry> entries;
  /// Maps each section's dotted name to its "file:line".
  std::map<std::string, std::string> sections;
};

[[nodiscard]] Document parse_document(std::string_view text, const std::string& file);

/// "a.b.c" as {"a.b", "c"}, and "a" as {"", "a"}.
[[nodiscard]] std::pair<std::string, std::string> split_key(std::string_view key);
/// The inverse of split_key.
[[nodiscard]] std::string join_key(std::string_view section, std::string_view name);

}  // namespace vlasotile::case_file
