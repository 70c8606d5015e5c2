#include "io/arrays/axis_names.hpp"

#include <algorithm>

#include "case/refusal.hpp"

namespace vlasotile::arrays {
namespace {

using Words = std::vector<std::string>;

Words stems_of(Role role) {
  if (role == Role::x) return {"x", "xx", "z", "pos", "position"};
  return {"v", "vv", "vx", "vz", "vpar", "vel", "velocity", "velocities"};
}

/// In lower case and with no separators.
std::string squeezed(const std::string& name) {
  std::string letters = case_file::folded(name);
  std::erase(letters, '-');
  return letters;
}

}  // namespace

int certainty_of_coordinates(const std::string& name, Role role, const std::string& species) {
  const std::string letters = squeezed(name);
  const std::string owner = squeezed(species);
  int certainty = 0;
  for (const std::string& stem : stems_of(role)) {
    for (const char* ending : {"", "s", "c", "grid", "coord", "coords", "vec", "axis", "vals",
                               "values", "centres", "centers", "edges"}) {
      const std::string word = stem + ending;
      if (letters == word) certainty = 1;
      for (const std::string& tag : {owner, owner.substr(0, 1)}) {
        if (!tag.empty() && letters == word + tag) return 2;
      }
      if (!owner.empty() && letters == owner + word) return 2;
    }
  }
  return certainty;
}

Role role_of_dimension(const std::string& name) {
  const std::string folded = case_file::folded(name);
  const auto is_one_of = [&](const Words& words) { return std::ranges::count(words, folded) > 0; };
  const auto stands_for = [&](Role role, const std::string& letter) {
    return certainty_of_coordinates(name, role, "") > 0 || folded.ends_with('-' + letter) ||
           folded.starts_with(letter + '-') || (folded.size() == 2 && folded.starts_with(letter));
  };
  if (stands_for(Role::v, "v") || is_one_of({"u", "ux", "uz"})) return Role::v;
  if (stands_for(Role::x, "x") || folded == "space") return Role::x;
  return is_one_of({"t", "time"}) ? Role::time : Role::unknown;
}

}  // namespace vlasotile::arrays
