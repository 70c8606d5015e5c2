#include "moments/moment_sums.hpp"

#include <algorithm>
#include <utility>

#include "base/array_reductions.hpp"
#include "base/floating_point_modes.hpp"
#include "base/threads.hpp"

namespace vlasotile {

MomentSums::MomentSums(PhaseSpace axes, std::span<const double> largest_initial_values,
                       Reduction mode, FieldSolver solver, const TileStore& tiles, int buffer,
                       MomentSet most, const Resources& resources)
    : axes_(std::move(axes)),
      tiles_(tiles),
      resources_(resources),
      election_(axes_, largest_initial_values),
      reduction_(axes_, {tiles.layout(), mode, solver, resources.ranks.rank()}, mode, most,
                 election_, resources.ranks),
      largest_at_edge_(tiles.count()) {
  Interval columns;
  for (int species = 0; species < std::ssize(axes_.v); ++species) {
    const Axis& v = axes_.v[species];
    std::vector<double>& velocities = velocities_.emplace_back(v.points);
    for (int row = 0; row < v.points; ++row) velocities[row] = v.centre(row);
    columns = hull(columns, tiles.owned(species).x);
  }
  of_threads_.reserve(resources.threads);
  for (int thread = 0; thread < resources.threads; ++thread) {
    of_threads_.emplace_back(resources.kernels, election_.scales(), columns,
                             tiles.layout().tiling.x.tile_points, most);
  }
  MomentSet wanted = most;
  wanted.flows = wanted.sourced = false;
  if (sum_buffer(buffer, wanted, {}).scales_missed) sum_again(buffer, wanted);
}

ColumnSums MomentSums::start_tile(TileId tile, MomentSet wanted, int thread) {
  return of_threads_[thread].start_tile(wanted, velocities_[tiles_.key(tile).species].data(),
                                        tiles_.box(tile).x.size());
}

void MomentSums::finish_tile(TileId tile, int buffer, const ColumnSums& sums, int thread) {
  if (sums.wanted == MomentSet{}) return;
  const int species = tiles_.key(tile).species;
  const Box& box = tiles_.box(tile);
  of_threads_[thread].finish_tile(round_, species, box, sums);
  for (const int row : {0, axes_.v[species].points - 1}) {
    if (!box.v.contains(row)) continue;
    const std::span values(tiles_.block(tile, buffer, {box.x, {row, row + 1}}).first, box.x.size());
    largest_at_edge_[tile] = std::max(largest_at_edge_[tile], largest_magnitude(values));
  }
}

Agreement MomentSums::sum_buffer(int buffer, MomentSet wanted, const FindFlows& find_flows) {
  parallel_for(tiles_.count(), resources_.threads, [&](TileId tile, int thread) {
    const FlushDenormals mode;
    const ColumnSums sums = start_tile(tile, wanted, thread);
    resources_.kernels.add_columns(tiles_.block(tile, buffer), sums);
    finish_tile(tile, buffer, sums, thread);
    if (wanted.flows) add_flows(tile, find_flows(tile, sums, thread), thread);
  });
  const FlushDenormals mode;
  merge(wanted, {});
  end_round();
  reduction_.sum(wanted, false);
  const Agreement agreed = reduction_.share(wanted);
  reduction_.read_columns(wanted, {});
  return agreed;
}

void MomentSums::sum_again(int buffer, MomentSet wanted, const FindFlows& find_flows) {
  do {
    election_.follow_votes(wanted, resources_.ranks);
    reduction_.note_scales();
  } while (sum_buffer(buffer, wanted, find_flows).scales_missed);
}

std::vector<double> MomentSums::on_whole_axis(std::span<const double> held) {
  const ColumnGroups& groups = reduction_.packets().groups();
  if (reduction_.packets().every_rank_holds_all_columns()) return {held.begin(), held.end()};
  std::vector<int> starts{0};
  for (const Interval columns : groups.columns) starts.push_back(columns.hi);
  std::vector<double> values(groups.points());
  std::ranges::copy(held, values.begin() + groups.own_columns().lo);
  reduction_.reducer().share(values, starts);
  return values;
}

double MomentSums::largest_at_edge(int species) const {
  double largest = 0;
  for (TileId tile = 0; tile < tiles_.count(); ++tile) {
    if (tiles_.key(tile).species == species) largest = std::max(largest, largest_at_edge_[tile]);
  }
  return largest;
}

}  // namespace vlasotile
