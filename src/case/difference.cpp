#include "case/difference.hpp"

#include <set>
#include <string_view>

#include "case/formula/expression.hpp"

namespace vlasotile {
namespace {

constexpr std::string_view constant_prefix = "constants.";

bool may_change(std::string_view key) {
  return key == "time.end" || key == "time.steps" || key.starts_with("parallel.") ||
         key.starts_with("output.") || key.starts_with("checkpoint.");
}

/// The names in the formulas for f and the drive. Elsewhere `Case::values` holds only numbers.
std::set<std::string> names_in_formulas(const Case& setup) {
  std::set<std::string> names;
  for (const auto& [key, text] : setup.values) {
    if (key != "field.external" && !key.ends_with(".initial")) continue;
    for (const std::string& name : case_file::names_in(text)) names.insert(name);
  }
  return names;
}

std::string value_of(const std::string& key, const Case& setup) {
  const auto found = setup.values.find(key);
  return found == setup.values.end() ? "not set" : found->second;
}

}  // namespace

std::optional<Difference> difference_in_physics(const Case& before, const Case& after) {
  std::set<std::string> keys;
  for (const Case* setup : {&before, &after}) {
    for (const auto& entry : setup->values) keys.insert(entry.first);
  }
  const std::set<std::string> used = names_in_formulas(before);
  for (const std::string& key : keys) {
    const bool matters = key.starts_with(constant_prefix)
                             ? used.contains(key.substr(constant_prefix.size()))
                             : !may_change(key);
    Difference values{key, value_of(key, before), value_of(key, after)};
    if (matters && values.before != values.after) return values;
  }
  return std::nullopt;
}

}  // namespace vlasotile
