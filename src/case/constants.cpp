#include "case/constants.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "case/limits.hpp"

namespace vlasotile::case_file {

std::map<std::string, Parsed<double>> evaluate_constants(const Document& document) {
  std::map<std::string, const Entry*> given;
  // A constant holds 0 until it is evaluated, so that a misspelling finds all the names.
  Constants values;
  for (const auto& [key, entry] : document.entries) {
    const auto [section, name] = split_key(key);
    if (section != "constants") continue;
    given[name] = &entry;
    values[name] = 0;
  }
  if (given.size() > case_limits::constants) {
    refuse(document.file, fmt::format("there are {} constants, and the limit is {}; remove some",
                                      given.size(), case_limits::constants));
  }

  std::map<std::string, Parsed<double>> evaluated;
  const auto is_pending = [&](const std::string& name) {
    return given.contains(name) && !evaluated.contains(name);
  };
  for (const auto& constant : given) {
    // Each constant of the chain waits for the next.
    for (Names chain{constant.first}; is_pending(constant.first);) {
      const std::string name = chain.back();
      const Entry& entry = *given.at(name);
      const std::string origin = fmt::format("{}: constants.{}", entry.place, name);
      const Names used = names_in(entry.value.text);
      const auto needed = std::ranges::find_if(used, is_pending);
      if (needed == used.end()) {
        evaluated[name] = parse_number(entry.value, values, origin);
        values[name] = evaluated[name].value;
        chain.pop_back();
      } else if (auto link = std::ranges::find(chain, *needed); link != chain.end()) {
        std::string cycle = name;
        for (; link != chain.end(); ++link) cycle += " -> " + *link;
        refuse(origin, fmt::format("defined in a cycle, {}; give one of these a number", cycle));
      } else {
        chain.push_back(*needed);
      }
    }
  }
  return evaluated;
}

}  // namespace vlasotile::case_file
