#pragma once

#include "case/value_types.hpp"

namespace vlasotile::case_file {

/// Refuses a case whose keys are each valid, but cannot be right together.
void check_combinations(const Draft& draft);

}  // namespace vlasotile::case_file
