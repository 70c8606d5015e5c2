#include "planning/choose_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/resource_limits.hpp"
#include "base/timeline.hpp"
#include "physics/kicks.hpp"
#include "physics/methods.hpp"
#include "planning/field_bound.hpp"

namespace vlasotile {
namespace {

Tiling tiling_of(const Case& setup, std::array<int, 2> tile) {
  Tiling tiling{{setup.x.points, std::min(tile[0], setup.x.points), !setup.walls}, {}};
  for (const Species& species : setup.species) {
    tiling.v.push_back({species.v.points, std::min(tile[1], species.v.points),
                        species.v_boundary == Boundary::periodic});
    if (!setup.walls) continue;
    tiling.mirrors.push_back(
        {species.at_wall[left_side].reflects(), species.at_wall[right_side].reflects()});
  }
  return tiling;
}

double tile_count(const Tiling& tiling) {
  double rows = 0;
  for (const AxisTiling& v : tiling.v) rows += v.tiles();
  return rows * tiling.x.tiles();
}

/// The height enters the last bits of the column sums, so it depends on the grid alone.
int automatic_height(const Case& setup) {
  if (setup.parallel.inherited_tile_height) return *setup.parallel.inherited_tile_height;
  const int rows = most_rows(setup);
  if (rows >= 4096) return 128;
  return rows >= 256 ? 64 : 32;
}

/// As wide as suits the caches, and narrower where the threads would otherwise lack tiles.
std::array<int, 2> automatic_tile(const Case& setup, int workers) {
  constexpr int narrowest = 64;
  constexpr double tiles_per_worker = 4;
  const AdvectionKernel kernel = outline_of_step(setup).stages.front().kernel();
  std::array<int, 2> tile{kernel == AdvectionKernel::unsplit ? 256 : 1024, automatic_height(setup)};
  while (tile[0] > narrowest && tile_count(tiling_of(setup, tile)) < tiles_per_worker * workers &&
         workers > 1) {
    tile[0] /= 2;
  }
  return {std::min(tile[0], setup.x.points), tile[1]};
}

/// The most layers of equally many ranks in which every rank has a row of each species' tiles. The
/// local field solver needs the same cuts along x in every layer.
RankGrid flattest_grid(const Tiling& tiling, int ranks) {
  int layers = ranks;
  for (const AxisTiling& v : tiling.v) layers = std::min(layers, v.tiles());
  while (ranks % layers != 0) --layers;
  return {ranks / layers, layers};
}

void require_countable(const Case& setup, const Tiling& tiling, int ranks) {
  constexpr double most_tiles_per_rank = 1 << 24;
  if (tile_count(tiling) > most_tiles_per_rank * ranks) {
    throw InputError(fmt::format(
        "the grid takes {} of memory and makes {:.3g} tiles, of which a rank can hold {:.3g}; use "
        "fewer points, more ranks or, if it fits the memory, a larger parallel.tile",
        format_bytes(2 * sizeof(double) * grid_points(setup)), tile_count(tiling),
        most_tiles_per_rank));
  }
  for (const Species& species : setup.species) {
    const double speed = species.v.largest_magnitude();
    const double cells = speed * setup.time.dt / setup.x.spacing();
    if (!(cells < max_displacement_cells)) {
      throw InputError(fmt::format(
          "time.dt: {} would move {:.3g} cells in a step, which is too far to place them within a "
          "cell; use a smaller time.dt or v_range",
          species.name, cells));
    }
  }
}

/// Rank 0 gathers the trace, and a viewer must hold it: this many events make about 600 MB.
void require_viewable_trace(const Case& setup, const Tiling& tiling, int ranks) {
  constexpr double most_events = 5e6;
  const std::optional<StepRange> traced = setup.output.trace_steps;
  if (!traced) return;
  const double per_step =
      ranks * events_per_stage(tile_count(tiling) / ranks) * stages_per_step(setup);
  const double events = per_step * static_cast<double>(traced->last - traced->first + 1);
  if (events <= most_events) return;
  throw InputError(fmt::format(
      "output.trace_steps: these steps could make {:.3g} events, and the limit is {:.3g}; {}",
      events, most_events,
      per_step > most_events
          ? "use a larger parallel.tile"
          : fmt::format("trace at most {:.0f}", std::floor(most_events / per_step))));
}

}  // namespace

Layout choose_layout(const Case& setup, int ranks, int threads) {
  const std::array<int, 2> tile =
      setup.parallel.tile ? *setup.parallel.tile : automatic_tile(setup, ranks * threads);
  const Tiling tiling = tiling_of(setup, tile);
  require_countable(setup, tiling, ranks);
  require_viewable_trace(setup, tiling, ranks);
  if (const auto grid = setup.parallel.rank_grid) {
    return {tiling, OwnerMap::blocks(tiling, {(*grid)[0], (*grid)[1]}), tile};
  }
  if (setup.parallel.modes.decomposition == Decomposition::strips) {
    const OwnerMap strips = OwnerMap::strips(tiling, ranks);
    const bool needs_grid = setup.field.solver == FieldSolver::local && !strips.grid();
    return {tiling, needs_grid ? OwnerMap::blocks(tiling, flattest_grid(tiling, ranks)) : strips,
            tile};
  }
  // The field is not known yet, so traffic is judged for a kick of under a cell.
  const Reach reach = FieldBound(setup, outline_of_step(setup).stages).reaches(tiling).front();
  // The local solver's work and messages fall with a rank's columns: in the allreduce it receives
  // about eight values for each, and its passes take as long as ten points.
  const double column_cost = setup.field.solver == FieldSolver::local ? 26 : 0;
  return {tiling, OwnerMap::blocks(tiling, ranks, reach, column_cost), tile};
}

}  // namespace vlasotile
