#pragma once

#include <optional>
#include <string>

#include "case/case.hpp"

namespace vlasotile {

/// A key and its two values, spelled as in `Case::values` or "not set".
struct Difference {
  std::string key;
  std::string before;
  std::string after;
};

/// The first key in which two cases differ in physics or grid. Ignores time.end, time.steps,
/// [parallel], [output], [checkpoint], and constants that only those keys use.
[[nodiscard]] std::optional<Difference> difference_in_physics(const Case& before,
                                                              const Case& after);

}  // namespace vlasotile
