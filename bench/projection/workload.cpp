#include "bench/projection/workload.hpp"

#include <algorithm>
#include <array>

#include "case/load.hpp"
#include "diagnostics/builder.hpp"
#include "grid/halo_plans.hpp"
#include "grid/scan_rounds.hpp"
#include "moments/packet_layout.hpp"
#include "moments/result_sums.hpp"
#include "physics/drive_work.hpp"
#include "physics/forces.hpp"
#include "physics/local_field.hpp"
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

/// Tags tell apart the runs between two ranks.
std::vector<Transfer> transfers_of(const std::vector<ColumnHalo::Run>& runs, int first_rank) {
  std::vector<Transfer> transfers;
  for (const ColumnHalo::Run& run : runs) {
    const int peer = first_rank + run.peer;
    const auto earlier = static_cast<int>(std::ranges::count(transfers, peer, &Transfer::peer));
    transfers.push_back({peer, earlier, value_bytes * run.columns.size()});
  }
  return transfers;
}

std::vector<ScanWork> scan_of(const Case& setup, const ColumnGroups& groups, int rank,
                              MomentSet wanted) {
  const auto species = static_cast<int>(setup.species.size());
  const bool has_forces =
      setup.field.external || outline_of_step(setup).stages.front().predicts_field();
  VoteTally votes(species);
  TotalsSum totals(species);
  RecordSum<LocalField::Summary> charge;
  RecordSum<Forces::Summary> forces;
  DiagnosticsBuilder diagnostics(setup, groups);
  DriveWork drive_work(setup, groups, 0);
  std::vector<GroupSum*> sums{&votes, &charge};
  if (has_forces) sums.push_back(&forces);
  if (rank < groups.count() && wanted.norms)
    sums.insert(sums.end(), {&totals, &diagnostics.sums()});
  if (rank < groups.count() && setup.field.external) sums.push_back(&drive_work.sums());

  std::vector<ScanWork> scan;
  for (const ScanRound& round : scan_rounds(groups.count(), groups.own)) {
    const auto transfer = [&](int peer, int from, int to) {
      return Transfer{rank - groups.own + peer, 0,
                      value_bytes * round.message_size(sums, from, to)};
    };
    ScanWork& work = scan.emplace_back();
    work.receive = transfer(round.source, round.source, groups.own);
    for (int target = round.targets.lo; target < round.targets.hi; ++target) {
      work.sends.push_back(transfer(target, groups.own, target));
    }
  }
  return scan;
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

ReductionWork::ReductionWork(const Case& setup, const Layout& layout, int rank, int threads)
    : is_local(setup.field.solver == FieldSolver::local),
      shares(work_shares(setup, layout, rank, threads)) {
  const Reduction mode = setup.parallel.modes.reduction;
  const PacketLayout packets(layout, mode, setup.field.solver, rank);
  const std::vector<OperatorList> stages = outline_of_step(setup).stages;
  const bool has_diagnostics = setup.output.diagnostics.interval == 1;
  const MomentSet wanted = stages.front().needs() |
                           MomentSet{.flux = has_diagnostics || setup.field.external.has_value(),
                                     .norms = has_diagnostics};
  groups = packets.groups().count();
  measures_diagnostics = has_diagnostics && rank < (is_local ? groups : 1);
  window_columns = held_columns = packets.held_columns().size();

  const PacketLayout::Offsets at = packets.packet(wanted);
  summed_bytes = {value_bytes * at.end};
  if (const int after_density = at.columns[1];
      mode == Reduction::separate && at.end > after_density) {
    summed_bytes = {value_bytes * after_density, value_bytes * (at.end - after_density)};
  }
  for (int group = 0; packets.shares_columns() && group < groups; ++group) {
    result_bytes.push_back(value_bytes * packets.result(wanted, group).end);
  }
  if (!is_local) return;

  const std::vector<Reach> reaches = FieldBound(setup, stages).reaches(layout.tiling);
  const ColumnHalo halo(packets.groups(), column_offsets(layout, reaches, rank),
                        LocalField::margin);
  window_columns = halo.window.cells.size();
  charge_sends = transfers_of(halo.sends, rank - packets.groups().own);
  charge_receives = transfers_of(halo.receives, rank - packets.groups().own);
  scan = scan_of(setup, packets.groups(), rank, wanted);
}

}  // namespace vlasotile::projection
