#include "solver/advector.hpp"

#include <array>

#include "base/errors.hpp"
#include "base/floating_point_modes.hpp"

namespace vlasotile {

Advector::Advector(const Case& setup, const std::vector<OperatorList>& lists, ParallelModes modes,
                   const TileStore& tiles, MomentSums& sums, const ColumnWindow& window,
                   const Resources& resources)
    : setup_(setup),
      modes_(modes),
      tiles_(tiles),
      sums_(sums),
      resources_(resources),
      kernel_(lists.front().kernel()),
      kicks_(setup, lists.front(), window),
      bound_(setup, lists) {
  for (const OperatorList& operators : lists) {
    if (operators.kernel() != kernel_) throw std::logic_error("the stages need different kernels");
    auto& of_list = drifts_.emplace_back();
    for (int species = 0; species < std::ssize(setup.species); ++species) {
      std::vector<double>& drifts = of_list.emplace_back(setup.species[species].v.points);
      for (int row = 0; row < std::ssize(drifts); ++row) {
        drifts[row] = drift_cells(setup, species, row, operators.time_in_x());
      }
    }
  }
}

void Advector::prepare(const Pass& pass, const OperatorList& operators, Forces& forces) {
  pass_ = pass;
  drift_time_ = operators.time_in_x();
  kicks_.find_peaks(operators, forces);
}

bool Advector::halo_covers_kicks() const {
  return halo_ && bound_.holds(kicks_.peak_accelerations());
}

Halo& Advector::fit_halo() {
  if (halo_covers_kicks()) return *halo_;
  if (halo_) ++rebuilds_;
  free_halo();  // Its memory is needed for the new one.
  bound_.raise_to(kicks_.peak_accelerations());
  try {
    halo_ = make_halo(bound_.reaches(tiles_.layout().tiling), modes_, kernel_, tiles_, resources_);
  } catch (const std::runtime_error& error) {
    if (pass_.stage % std::ssize(drifts_) == 0) throw ResumableError(error.what());
    throw RunError(error.what());
  }
  traffic_ = halo_->plans().traffic;
  return *halo_;
}

void Advector::advect_box(Halo& halo, TileId tile, const Box& box, const ColumnSums& sums,
                          int thread) {
  if (box.empty()) return;
  const TileKey key = tiles_.key(tile);
  const StageHalo& pieces = halo.of(pass_.stage);
  const Reach::Species& reach = pieces.reach().species[key.species];
  const bool next_follows =
      tile + 1 < tiles_.count() && 2 * box.points() > tiles_.box(tile).points();
  // A tile that is advected in parts is read again for its sums, so it must stay in cache.
  const bool stays_in_cache = pass_.access == MemoryAccess::streamed && box != tiles_.box(tile);
  const Advection job{
      .degree = setup_.scheme.degree,
      .window = pieces.window(tile),
      .target = tiles_.block(tile, target_buffer(), box),
      .x_offsets = reach.x[key.row],
      .v_offsets = reach.v,
      .drift = drifts_[pass_.stage % std::ssize(drifts_)][key.species].data(),
      .kick = kicks_.kick(key.species),
      .earlier_kick = kicks_.earlier_kick(key.species),
      .shear = shear_of(setup_, key.species, drift_time_),
      .first_kick_column = kicks_.first_column(),
      .sums = sums,
      .access = stays_in_cache ? MemoryAccess::prefetched : pass_.access,
      .upcoming = next_follows ? tiles_.block(tile + 1, 1 - target_buffer()).first : nullptr,
      .scratch = halo.scratch(thread),
  };
  const Kernels& kernels = resources_.kernels;
  (kernel_ == AdvectionKernel::unsplit ? kernels.unsplit : kernels.kick_drift)(job);
}

void Advector::advect_tile(Halo& halo, TileId tile, int thread) {
  const FlushDenormals mode;
  const ColumnSums sums = sums_.start_tile(tile, pass_.sums, thread);
  advect_box(halo, tile, tiles_.box(tile), sums, thread);
  sums_.finish_tile(tile, target_buffer(), sums, thread);
}

/// The plan's interior, narrowed to whole vectors: a border three columns wide costs a whole one.
Box Advector::interior_of(Halo& halo, TileId tile) const {
  const Interval own = tiles_.box(tile).x;
  Box interior = halo.of(pass_.stage).plan().windows[tile].interior;
  interior.x = {own.lo + padded(interior.x.lo - own.lo),
                own.lo + (interior.x.hi - own.lo) / max_lanes * max_lanes};
  return interior;
}

void Advector::advect_interior(Halo& halo, TileId tile, int thread) {
  const FlushDenormals mode;
  advect_box(halo, tile, interior_of(halo, tile), {}, thread);
}

void Advector::advect_border(Halo& halo, TileId tile, int thread) {
  const Box interior = interior_of(halo, tile);
  if (interior.empty()) return advect_tile(halo, tile, thread);
  const FlushDenormals mode;
  const Box& own = tiles_.box(tile);
  const std::array<Box, 4> sides{{{own.x, {own.v.lo, interior.v.lo}},
                                  {{own.x.lo, interior.x.lo}, interior.v},
                                  {{interior.x.hi, own.x.hi}, interior.v},
                                  {own.x, {interior.v.hi, own.v.hi}}}};
  for (const Box& side : sides) advect_box(halo, tile, side, {}, thread);
  sums_.add_tile(tile, target_buffer(), pass_.sums, thread);
}

}  // namespace vlasotile
