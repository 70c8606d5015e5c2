#pragma once

#include "case/case.hpp"
#include "grid/layout.hpp"

namespace vlasotile {

/// Into how many parts a rank's threads may cut each kind of work between two stages. It is 1 where
/// the barriers around the parts would cost more than they save.
struct WorkShares {
  int merge = 1;
  int drive = 1;
  /// 0 if the merge finds the charge as well.
  int charge = 1;
  int kicks = 1;
  int diagnostics = 1;
};

[[nodiscard]] WorkShares work_shares(const Case& setup, const Layout& layout, int rank,
                                     int threads);

}  // namespace vlasotile
