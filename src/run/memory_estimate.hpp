#pragma once

#include "case/case.hpp"
#include "grid/layout.hpp"

// A run's estimated memory, in bytes. tests/cli/test_memory.py checks it against measured peaks.

namespace vlasotile {

/// What a rank of the tiled solver allocates, except for its halo: two copies of its tiles, the
/// arrays along the axes, and the peak of the output buffers.
[[nodiscard]] double tiled_solver_bytes(const Case& setup, const Layout& layout, int rank,
                                        int threads);
[[nodiscard]] double reference_solver_bytes(const Case& setup);
/// What a dry run itself allocates.
[[nodiscard]] double dry_run_bytes(const Case& setup);

}  // namespace vlasotile
