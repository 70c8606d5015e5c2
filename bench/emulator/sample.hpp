#pragma once

#include "case/case.hpp"

namespace vlasotile::bench {

/// Shrinks the grid until each of `ranks` has the tiles and the halo pieces that a rank has among
/// `machine_ranks`. Throws InputError if no such grid exists.
void shrink_to_sample(Case& setup, int machine_ranks, int ranks, int threads);

}  // namespace vlasotile::bench
