#pragma once

#include <vector>

#include "base/choices.hpp"
#include "kernels/kernels.hpp"

namespace vlasotile {

/// The levels that this build has and this CPU runs, widest first.
[[nodiscard]] std::vector<Simd> available_simd_levels();

/// `level` is one of those available.
[[nodiscard]] const Kernels& kernels_for(Simd level);

}  // namespace vlasotile
