#include "case/definitions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "case/formula/tokens.hpp"
#include "case/limits.hpp"

namespace vlasotile::case_file {
namespace {

struct Definition {
  bool is_function = false;
  std::string key;
  const Entry* entry = nullptr;

  [[nodiscard]] std::string origin() const { return fmt::format("{}: {}", entry->place, key); }
};

/// By name.
using PendingDefinitions = std::map<std::string, Definition>;

void check_count(const Document& document, std::string_view section, std::size_t limit) {
  const std::size_t count = std::ranges::count_if(
      document.entries, [&](const auto& entry) { return split_key(entry.first).first == section; });
  if (count <= limit) return;
  refuse(document.file,
         fmt::format("there are {} {}, and the limit is {}; remove some", count, section, limit));
}

PendingDefinitions definitions_in(const Document& document) {
  check_count(document, "constants", case_limits::constants);
  check_count(document, "functions", case_limits::functions);
  PendingDefinitions given;
  for (const auto& [key, entry] : document.entries) {
    const auto [section, name] = split_key(key);
    if (!holds_definitions(section)) continue;
    const Definition definition{section == "functions", key, &entry};
    if (const auto [other, is_new] = given.try_emplace(name, definition); !is_new) {
      refuse(definition.origin(), fmt::format("{} is given too, at {}; rename one of the two",
                                              other->second.key, other->second.entry->place));
    }
  }
  return given;
}

void define(const std::string& name, const Definition& definition, ParsedDefinitions& parsed) {
  const Value& value = definition.entry->value;
  Definitions& known = parsed.definitions;
  if (definition.is_function) {
    const auto [formula, spelling] = parse_formula(value, "xvt", known, definition.origin());
    known.constants.erase(name);
    known.functions.push_back({name, formula.text});
    parsed.spellings[definition.key] = spelling;
  } else {
    const auto [number, spelling] = parse_number(value, known, definition.origin());
    known.constants[name] = number;
    parsed.spellings[definition.key] = spelling;
  }
}

}  // namespace

ParsedDefinitions parse_definitions(const Document& document) {
  PendingDefinitions pending = definitions_in(document);
  ParsedDefinitions parsed;
  // Each name is the constant 0 until it is defined, so that a misspelling finds all the names.
  for (const auto& definition : pending) parsed.definitions.constants[definition.first] = 0;

  const auto is_pending = [&](const std::string& name) { return pending.contains(name); };
  // Each definition of the chain waits for the next.
  for (Names chain; !pending.empty();) {
    if (chain.empty()) chain.push_back(pending.begin()->first);
    const std::string name = chain.back();
    const Definition& definition = pending.at(name);
    const Names used = names_in(definition.entry->value.text);
    const auto needed = std::ranges::find_if(used, is_pending);
    if (needed == used.end()) {
      define(name, definition, parsed);
      pending.erase(name);
      chain.pop_back();
    } else if (auto link = std::ranges::find(chain, *needed); link != chain.end()) {
      std::string cycle = name;
      for (; link != chain.end(); ++link) cycle += " -> " + *link;
      refuse(definition.origin(),
             fmt::format("defined in a cycle, {}; define one of these without the others", cycle));
    } else {
      chain.push_back(*needed);
    }
  }
  return parsed;
}

}  // namespace vlasotile::case_file
