#include "bench/projection/workload.hpp"

#include <algorithm>
#include <array>

#include "case/load.hpp"
#include "grid/halo_plans.hpp"
#include "moments/exact_sum_scales.hpp"
#include "moments/tile_sums.hpp"
#include "physics/methods.hpp"
#include "planning/field_bound.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile::projection {
namespace {

constexpr double value_bytes = sizeof(double);

struct ModelledVariant {
  const char* name;
  Schedule schedule;
  ParallelModes presets;
};

constexpr ParallelModes paper_modes(Decomposition decomposition) {
  return {decomposition, Ghosts::copy, Messages::per_piece, Reduction::separate};
}

/// A copy, because the solver's table links MPI. workload_test.cpp checks that the two agree.
constexpr auto modelled = std::to_array<ModelledVariant>({
    {"persistent",
     Schedule::persistent,
     {Decomposition::blocks, Ghosts::alias, Messages::per_rank, Reduction::columns}},
    {"blocking-forloop", Schedule::blocking, paper_modes(Decomposition::blocks)},
    {"forloop-init", Schedule::overlapped, paper_modes(Decomposition::strips)},
    {"forloop-last", Schedule::overlapped, paper_modes(Decomposition::blocks)},
});

std::vector<Transfer> transfers_of(const std::vector<Message>& messages) {
  std::vector<Transfer> transfers;
  transfers.reserve(messages.size());
  for (const Message& message : messages) {
    transfers.push_back({message.peer, message.tag, value_bytes * message.values,
                         static_cast<int>(message.parcels.size())});
  }
  return transfers;
}

}  // namespace

Case paper_case(const std::vector<std::string>& overrides) {
  std::vector<VariantPreset> presets;
  presets.reserve(modelled.size());
  for (const ModelledVariant& variant : modelled)
    presets.push_back({variant.name, variant.presets});
  return parse_case(read_case_file(VLASOTILE_PAPER_CASE), VLASOTILE_PAPER_CASE, overrides, presets);
}

Schedule schedule_of(const Case& setup) {
  return std::ranges::find(modelled, setup.parallel.variant, &ModelledVariant::name)->schedule;
}

RankWork::RankWork(const Case& setup, const Layout& layout, int rank) {
  const std::vector<OperatorList> stages = outline_of_step(setup).stages;
  if (stages.size() > 1) {
    throw InputError("scheme.method: the model has one stage a step; use strang or unsplit");
  }
  const HaloPlans halo(layout, FieldBound(setup, stages).reaches(layout.tiling),
                       setup.parallel.modes, rank);
  const Plan& plan = halo.plans.front();
  sends = transfers_of(plan.sends);
  receives = transfers_of(plan.receives);

  for (const TileKey key : layout.owners.tiles_of(rank)) {
    const std::size_t index = tiles.size();
    const Box box = layout.tiling.box(key);
    TileWork& tile = tiles.emplace_back();
    tile.columns = box.x;
    tile.points = box.points();
    tile.interior_points = plan.windows[index].interior.points();
    tile.receives = plan.windows[index].receives;
    if (!halo.ghost_values.empty()) tile.copied_bytes = value_bytes * halo.ghost_values[index];
    for (const Supply supply : plan.supplies[index]) {
      const Parcel& parcel = plan.sends[supply.message].parcels[supply.parcel];
      tile.packed_bytes += value_bytes * parcel.region.points();
      tile.sends.push_back(supply.message);
    }
  }
  for (const TileId tile : halo.groups.front().exposed) tiles[tile].exposed = true;
}

ReductionWork::ReductionWork(const Case& setup, const Layout& layout, int rank)
    : has_diagnostics(setup.output.diagnostics.interval == 1) {
  const Reduction mode = setup.parallel.modes.reduction;
  const std::optional<RankGrid> rank_grid = layout.owners.grid();
  if (mode == Reduction::columns && rank_grid) groups = rank_grid->along_x;

  const auto columns_of = [&](int group) {
    const AxisTiling& x = layout.tiling.x;
    return groups == 1 ? x.points : x.cells(layout.owners.tiles_of(group, 0).x).size();
  };
  const bool has_current =
      has_diagnostics || outline_of_step(setup).stages.front().needs().flux || setup.field.external;
  const int moments = has_current ? 2 : 1;
  const double species = layout.tiling.species();
  // A packet holds a stop flag and, for each species, its votes on the scales of the exact sums,
  // `row_values` and, with diagnostics, its totals and least values.
  constexpr int votes = ScaleElection::votes_per_species;
  const auto bytes_of = [&](int row_values, int least_slots) {
    const int norms = has_diagnostics ? Totals::size + least_slots : 0;
    return value_bytes * (1 + species * (votes + row_values + norms));
  };

  // An exact sum has a high and a low part, which are joined before the groups share them.
  column_bytes = value_bytes * species * moments * 2;
  const int columns = columns_of(rank % groups);
  const double packet = bytes_of(moments * 2 * columns, layout.owners.ranks() / groups);
  const double density = value_bytes * (1 + species * (votes + 2 * columns));
  summed_bytes = {packet};
  if (mode == Reduction::separate && has_current) summed_bytes = {density, packet - density};
  for (int group = 0; group < groups; ++group) {
    result_bytes.push_back(bytes_of(moments * columns_of(group), 1));
  }
}

}  // namespace vlasotile::projection
