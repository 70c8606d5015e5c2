#pragma once

#include <optional>

#include "case/case.hpp"

namespace vlasotile {

/// Of a run under the spectral solver.
struct StageSeconds {
  double ffts = 0;
  double whole = 0;
};

/// The share of a step that `field.solver = "local"` would save. What is not `measured` is
/// estimated from costs per column and per point that are typical of a server core. Empty if the
/// case has that solver, or the saving is too small to mention.
[[nodiscard]] std::optional<double> saving_by_local_solver(
    const Case& setup, int ranks, int threads, std::optional<StageSeconds> measured = {});

}  // namespace vlasotile
