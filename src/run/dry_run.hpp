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

/// Describes how a case would start on that many ranks, from the real plans of each, and under
/// --restart from its checkpoint. One rank calls it. It allocates no grid and writes nothing.
/// Throws InputError.
[[nodiscard]] std::string describe_run(const Case& given, const RunSettings& settings,
                                       const DryRunOptions& options, Console& console);

}  // namespace vlasotile
