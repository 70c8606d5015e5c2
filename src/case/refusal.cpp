#include "case/refusal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>

#include "base/errors.hpp"

namespace vlasotile::case_file {
namespace {

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector distance(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        distance[i][j] = i + j;
        continue;
      }
      distance[i][j] = std::min({distance[i - 1][j] + 1, distance[i][j - 1] + 1,
                                 distance[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        distance[i][j] = std::min(distance[i][j], distance[i - 2][j - 2] + 1);
      }
    }
  }
  return distance[a.size()][b.size()];
}

}  // namespace

void refuse(std::string_view origin, std::string_view cause) {
  throw InputError(fmt::format("{}: {}", origin, cause));
}

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') {
      result += {'\\', c};
    } else if (c == '\n') {
      result += "\\n";
    } else if (code < 0x20 || code == 0x7f) {
      result += fmt::format("\\u{:04X}", code);
    } else {
      result += c;
    }
  }
  return result + '"';
}

std::string listed(const Names& names, std::string_view last_separator) {
  std::string result;
  for (std::size_t n = 0; n < names.size(); ++n) {
    if (n > 0) result += n + 1 == names.size() ? last_separator : ", ";
    result += names[n];
  }
  return result;
}

std::string folded(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    if (c == '_') c = '-';
  }
  return result;
}

std::string suggestion_or(std::string_view name, const Names& valid, std::string_view otherwise) {
  std::string remedy(otherwise);
  // Up to a third of the name may be wrong, but never all of it.
  std::size_t distance_limit = std::min(name.size(), std::max<std::size_t>(name.size() / 3, 1) + 1);
  for (const std::string& candidate : valid) {
    if (name.size() >= candidate.size() + distance_limit) continue;
    const std::size_t distance = edit_distance(folded(name), folded(candidate));
    if (distance < distance_limit) {
      distance_limit = distance;
      remedy = fmt::format("did you mean {}?", in_quotes(candidate));
    }
  }
  return remedy;
}

std::string_view trimmed(std::string_view text, std::string_view blanks) {
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

}  // namespace vlasotile::case_file
