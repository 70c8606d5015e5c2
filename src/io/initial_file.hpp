#pragma once

#include "stepper/states.hpp"

namespace vlasotile {

/// Opens and checks each species' `initial_file`, for a start at step 0. Throws InputError.
[[nodiscard]] InitialCondition open_initial_files(const Case& setup);

}  // namespace vlasotile
