#pragma once

#include <functional>
#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "variants/table.hpp"

namespace vlasotile::self_test {

struct Check {
  /// Such as "avx2: exact sums".
  std::string name;
  /// Collective. Throws on every rank, with what was found, if the check fails.
  std::function<void()> run;
};

/// The checks for each SIMD level, and a comparison of AVX-512 with AVX2 if both are present.
/// `workers` counts the threads of all ranks. `ranks` must outlive the checks.
[[nodiscard]] std::vector<Check> list_checks(const std::vector<Simd>& levels,
                                             const std::vector<Variant>& usable_variants,
                                             int workers, const Communicator& ranks);

}  // namespace vlasotile::self_test
