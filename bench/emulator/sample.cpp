#include "bench/emulator/sample.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "planning/choose_layout.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile::bench {
namespace {

/// The squarest grid of `ranks` that is cut along an axis if and only if `whole` is.
RankGrid sample_of(RankGrid whole, int ranks) {
  const auto fits = [](int part, int all) { return part <= all && (part > 1) == (all > 1); };
  std::optional<RankGrid> best;
  for (int along_x = 1; along_x <= ranks; ++along_x) {
    const int along_v = ranks / along_x;
    if (ranks % along_x != 0 || !fits(along_x, whole.along_x) || !fits(along_v, whole.along_v)) {
      continue;
    }
    if (!best || along_x + along_v < best->along_x + best->along_v) best = {along_x, along_v};
  }
  if (best) return *best;
  throw InputError(fmt::format(
      "{} ranks cannot stand for a grid of {} x {} ranks; start 4, or as many as the machine has",
      ranks, whole.along_x, whole.along_v));
}

bool is_shared_evenly(const Tiling& tiling, RankGrid grid) {
  const auto divides = [](const AxisTiling& axis, int parts) {
    return axis.points % axis.cells(0).size() == 0 && axis.tiles() % parts == 0;
  };
  return divides(tiling.x, grid.along_x) && std::ranges::all_of(tiling.v, [&](const AxisTiling& v) {
           return divides(v, grid.along_v);
         });
}

}  // namespace

void shrink_to_sample(Case& setup, int machine_ranks, int ranks, int threads) {
  const Layout layout = choose_layout(setup, machine_ranks, threads);
  const std::optional<RankGrid> whole = layout.owners.grid();
  if (!whole || !is_shared_evenly(layout.tiling, *whole)) {
    throw InputError(fmt::format(
        "{} ranks can stand for {} only if all of those have the same tiles; choose points and a "
        "parallel.tile that they divide evenly",
        ranks, machine_ranks));
  }
  const RankGrid sample = sample_of(*whole, ranks);
  // The cells keep their width, so that particles cross as many.
  const double spacing = setup.x.spacing();
  setup.x.points = setup.x.points / whole->along_x * sample.along_x;
  setup.x.max = setup.x.min + spacing * setup.x.points;
  for (Species& species : setup.species) {
    species.v.points = species.v.points / whole->along_v * sample.along_v;
  }
  setup.parallel.tile = layout.tile;
  setup.parallel.rank_grid = {sample.along_x, sample.along_v};
}

}  // namespace vlasotile::bench
