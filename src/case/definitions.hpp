#pragma once

#include <map>
#include <string>

#include "case/value_types.hpp"

namespace vlasotile::case_file {

/// The sections whose keys the user names.
[[nodiscard]] inline bool holds_definitions(std::string_view section) {
  return section == "constants" || section == "functions";
}

struct ParsedDefinitions {
  Definitions definitions;
  /// By dotted key.
  std::map<std::string, Spelling> spellings;
};

/// Evaluates the [constants] of `document` and checks its [functions]. They may use one another in
/// any order, but not in a cycle.
[[nodiscard]] ParsedDefinitions parse_definitions(const Document& document);

}  // namespace vlasotile::case_file
