#pragma once

#include "case/case.hpp"
#include "grid/layout.hpp"

// The memory of a run, in bytes. tests/cli/test_memory.py compares it with measured peaks.

namespace vlasotile {

/// All that a rank of the tiled solver allocates but its halo: two copies of its tiles, the arrays
/// along the axes, and what writing the outputs takes at its peak.
[[nodiscard]] double tiled_solver_bytes(const Case& setup, const Layout& layout, int rank,
                                        int threads);
[[nodiscard]] double reference_solver_bytes(const Case& setup);
/// What a dry run itself allocates.
[[nodiscard]] double dry_run_bytes(const Case& setup);

}  // namespace vlasotile
