#pragma once

#include <string>

#include "run/run.hpp"

namespace vlasotile {

struct DryRunOptions {
  int ranks = 1;
  int threads = 1;
  Simd simd = Simd::baseline;
  bool json = false;
};

/// Describes how a case would start on `options.ranks` ranks, from each rank's real halo plans, and
/// under --restart from the checkpoint. Called on one rank. Allocates no grid and writes nothing.
/// Throws InputError.
[[nodiscard]] std::string describe_run(const Case& given, const RunSettings& settings,
                                       const DryRunOptions& options, Console& console);

}  // namespace vlasotile
