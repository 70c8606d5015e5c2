#pragma once

#include <filesystem>
#include <fstream>
#include <locale>
#include <optional>
#include <string>
#include <string_view>

namespace vlasotile {

/// The number after the word `label` in a file of /proc or /sys, or with no label its first word.
[[nodiscard]] inline std::optional<double> read_number(const std::filesystem::path& file,
                                                       std::string_view label = {}) {
  std::ifstream stream(file);
  stream.imbue(std::locale::classic());
  for (std::string word; !label.empty() && word != label && stream >> word;) {
  }
  double value = 0;
  return stream >> value ? std::optional(value) : std::nullopt;
}

}  // namespace vlasotile
