#pragma once

#include "stepper/states.hpp"

namespace vlasotile {

/// Step 0, with each `initial_file` of the case open and checked. Throws InputError.
[[nodiscard]] InitialCondition open_initial_files(const Case& setup);

}  // namespace vlasotile
