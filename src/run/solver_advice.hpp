#pragma once

#include <optional>

#include "case/case.hpp"

namespace vlasotile {

/// The share of a step that `field.solver = "local"` would save, from costs per column and per
/// point that are typical of a server core. `fft_share` is that of the FFTs in a real run, and
/// replaces the estimate of them. Empty if the case has that solver, or the saving is too small to
/// mention.
[[nodiscard]] std::optional<double> saving_by_local_solver(const Case& setup, int ranks,
                                                           int threads,
                                                           std::optional<double> fft_share = {});

}  // namespace vlasotile
