#pragma once

#include <cstddef>
#include <vector>

#include "base/choices.hpp"
#include "kernels/kernels.hpp"

namespace vlasotile {

/// The levels that this build has and this CPU runs, widest first.
[[nodiscard]] std::vector<Simd> available_simd_levels();

/// `level` is one of those available.
[[nodiscard]] const Kernels& kernels_for(Simd level);

/// The scratch that a kernel needs for windows up to this size.
[[nodiscard]] std::size_t scratch_bytes(AdvectionKernel kernel, WindowExtent extent);

}  // namespace vlasotile
