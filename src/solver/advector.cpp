#include "solver/advector.hpp"

#include <algorithm>
#include <array>

#include "model/largest_magnitude.hpp"

namespace vlasotile {
namespace {

template <typename ValueOf>
std::vector<std::vector<double>> per_row(const Case& setup, ValueOf value_of) {
  std::vector<std::vector<double>> values(setup.species.size());
  for (int species = 0; species < std::ssize(values); ++species) {
    for (int row = 0; row < setup.species[species].v.points; ++row) {
      values[species].push_back(value_of(species, row));
    }
  }
  return values;
}

}  // namespace

Advector::Advector(const Case& setup, const StageSequence& stages, const TileStore& tiles,
                   const Kernels& kernels, std::span<const ExactSumScales> grids, int threads)
    : setup_(setup),
      tiles_(tiles),
      kernels_(kernels),
      velocities_(per_row(
          setup, [&](int species, int row) { return setup.species[species].v.centre(row); })),
      largest_at_edge_(tiles.count()),
      scratch_(threads) {
  const auto add_drifts = [&](double time) {
    drifts_.push_back(per_row(
        setup, [&](int species, int row) { return drift_cells(setup, species, row, time); }));
  };
  add_drifts(0);
  for (const StageTimes& stage : stages.kinds()) add_drifts(stage.drift);

  Interval columns;
  int tile_width = 0;
  for (TileId tile = 0; tile < tiles.count(); ++tile) {
    columns = hull(columns, tiles.box(tile).x);
    tile_width = std::max(tile_width, tiles.box(tile).x.size());
  }
  sums_.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) {
    sums_.emplace_back(kernels, grids, columns, tile_width);
  }
}

void Advector::make_room(const HaloPlans& plans) {
  const std::size_t bytes = scratch_bytes(setup_.scheme.method, plans.largest_window);
  if (bytes <= scratch_bytes_) return;
  for (Buffer& scratch : scratch_) scratch = Buffer(bytes / sizeof(double) + 1);
  scratch_bytes_ = bytes;
}

void Advector::advect_box(const Pass& pass, TileId tile, const Box& box, const ColumnSums& sums,
                          int thread) {
  if (box.empty()) return;
  const TileKey key = tiles_.key(tile);
  const int source = pass.route.source_buffer();
  const Reach::Species& reach = pass.route.reach().species[key.species];
  const Kicks& kicks = pass.forces.kicks(key.species);
  const bool next_follows =
      tile + 1 < tiles_.count() && 2 * box.points() > tiles_.box(tile).points();
  // A tile that is advected in parts is read again for its sums, so it must stay in cache.
  const bool whole = box == tiles_.box(tile);
  const Advection job{
      .degree = setup_.scheme.degree,
      .window = pass.route.window(tile),
      .target = tiles_.block(tile, 1 - source, box),
      .x_offsets = reach.x[key.row],
      .v_offsets = reach.v,
      .drift = drifts_[pass.kind - kick_only][key.species].data(),
      .kick = kicks.kick.data(),
      .earlier_kick = kicks.earlier_kick.data(),
      .shear = shear_of(setup_, key.species, setup_.time.dt),
      .sums = sums,
      .access =
          pass.access == MemoryAccess::streamed && !whole ? MemoryAccess::prefetched : pass.access,
      .upcoming = next_follows ? tiles_.block(tile + 1, source).first : nullptr,
      .scratch = reinterpret_cast<std::byte*>(scratch_[thread].data()),
  };
  (setup_.scheme.method == Method::unsplit ? kernels_.unsplit : kernels_.kick_drift)(job);
}

void Advector::advect_tile(const Pass& pass, TileId tile, int thread) {
  const int species = tiles_.key(tile).species;
  const Box& box = tiles_.box(tile);
  const ColumnSums sums =
      sums_[thread].start_tile(pass.sums, velocities_[species].data(), box.x.size());
  advect_box(pass, tile, box, sums, thread);
  if (pass.sums != SumLevel::none) finish_tile(tile, 1 - pass.route.source_buffer(), sums, thread);
}

/// The plan's interior, narrowed to whole vectors: a border three columns wide costs a whole one.
Box Advector::interior_of(const StageHalo& route, TileId tile) const {
  const Interval own = tiles_.box(tile).x;
  Box interior = route.plan().windows[tile].interior;
  interior.x = {own.lo + padded(interior.x.lo - own.lo),
                own.lo + (interior.x.hi - own.lo) / max_lanes * max_lanes};
  return interior;
}

void Advector::advect_interior(const Pass& pass, TileId tile, int thread) {
  advect_box(pass, tile, interior_of(pass.route, tile), {}, thread);
}

void Advector::advect_border(const Pass& pass, TileId tile, int thread) {
  const Box interior = interior_of(pass.route, tile);
  if (interior.empty()) {
    advect_tile(pass, tile, thread);
    return;
  }
  const Box& own = tiles_.box(tile);
  const std::array<Box, 4> sides{{{own.x, {own.v.lo, interior.v.lo}},
                                  {{own.x.lo, interior.x.lo}, interior.v},
                                  {{interior.x.hi, own.x.hi}, interior.v},
                                  {own.x, {interior.v.hi, own.v.hi}}}};
  for (const Box& side : sides) advect_box(pass, tile, side, {}, thread);
  sum_tile(tile, 1 - pass.route.source_buffer(), pass.sums, thread);
}

void Advector::sum_tile(TileId tile, int buffer, SumLevel level, int thread) {
  const int species = tiles_.key(tile).species;
  const Interval columns = tiles_.box(tile).x;
  const ColumnSums sums =
      sums_[thread].start_tile(level, velocities_[species].data(), columns.size());
  kernels_.add_columns(tiles_.block(tile, buffer), sums);
  finish_tile(tile, buffer, sums, thread);
}

void Advector::finish_tile(TileId tile, int buffer, const ColumnSums& sums, int thread) {
  const int species = tiles_.key(tile).species;
  const Box& box = tiles_.box(tile);
  sums_[thread].finish_tile(species, box, sums);
  for (const int row : {0, setup_.species[species].v.points - 1}) {
    if (!box.v.contains(row)) continue;
    const std::span values(tiles_.block(tile, buffer, {box.x, {row, row + 1}}).first, box.x.size());
    largest_at_edge_[tile] = std::max(largest_at_edge_[tile], largest_magnitude(values));
  }
}

double Advector::largest_at_edge(int species) const {
  double largest = 0;
  for (TileId tile = 0; tile < tiles_.count(); ++tile) {
    if (tiles_.key(tile).species == species) largest = std::max(largest, largest_at_edge_[tile]);
  }
  return largest;
}

}  // namespace vlasotile
