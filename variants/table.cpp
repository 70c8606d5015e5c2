#include "variants/table.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "variants/schedules.hpp"

namespace vlasotile {
namespace {

constexpr ParallelModes paper_strips{Decomposition::strips, Ghosts::copy, Messages::per_piece,
                                     Reduction::separate};
constexpr ParallelModes paper_blocks{Decomposition::blocks, Ghosts::copy, Messages::per_piece,
                                     Reduction::separate};
constexpr ParallelModes in_place{Decomposition::blocks, Ghosts::alias, Messages::per_rank,
                                 Reduction::merged};
constexpr ParallelModes leanest{Decomposition::blocks, Ghosts::alias, Messages::per_rank,
                                Reduction::columns};

constexpr ParallelModes copied_per_rank{Decomposition::blocks, Ghosts::copy, Messages::per_rank,
                                        Reduction::separate};
constexpr VariantOptions segmented{.segments = Segments::balanced};
constexpr VariantOptions chunked{.chunk = 4};
constexpr VariantOptions by_distance{.priorities = Priorities::distance};

constexpr auto table = std::to_array<Variant>({
    {"persistent", "each thread keeps its tiles; messages travel a stage ahead (the default)",
     schedules::persistent, leanest},
    {"blocking-forloop", "loops; communication overlaps nothing", schedules::blocking_forloop,
     paper_blocks},
    {"forloop-init", "loops on strips; one thread communicates while the others advect interiors",
     schedules::forloop, paper_strips},
    {"forloop-last", "the same loops on blocks", schedules::forloop, paper_blocks},
    {"task-init", "tasks with per-tile dependences; borders wait for every message",
     schedules::task_init, paper_strips, 2},
    {"task-interleaved", "tasks; each border is submitted once its own pieces have arrived",
     schedules::task_interleaved, paper_strips, 2},
    {"task-taskloop", "tasks; packing and copies are taskloops, the copies beside the allreduce",
     schedules::task_taskloop, paper_strips, 2},
    {"task-ordered", "tasks on blocks; borders in the order in which their pieces are sent",
     schedules::task_ordered, paper_blocks, 2},
    {"task-funneled", "tasks; packing runs beside the allreduce too", schedules::task_funneled,
     paper_blocks, 2},
    {"task-last", "tasks; MPI calls are tasks too, serialised and with priority",
     schedules::task_last, paper_blocks, 2, ThreadLevel::serialized, schedules::mpi_priority},
    {"task-sentinel", "tasks; a blocking exchange waits for the outer tiles alone",
     schedules::task_sentinel, in_place, 1, ThreadLevel::serialized, schedules::mpi_priority},
    {"task-chunked",
     "tasks of a few tiles each; the primary thread makes blocking calls beside them",
     schedules::task_chunked, copied_per_rank, 2, ThreadLevel::funneled, 0, chunked},
    {"subteam", "one thread only communicates; the others share the loops", schedules::subteam,
     copied_per_rank},
    {"bsp", "a task for each thread's segment of the tiles; communication overlaps nothing",
     schedules::bsp, in_place, 0, ThreadLevel::funneled, 0, segmented},
    {"enclave-native", "segments; their skeletons first, with a task for each other tile",
     schedules::enclave_native, in_place, 1, ThreadLevel::funneled, 0, segmented},
    {"enclave-hold-back", "segments; those other tiles wait in a queue for a second traversal",
     schedules::enclave_hold_back, in_place, 0, ThreadLevel::funneled, 0, segmented},
    {"enclave-backfill",
     "segments; a thread that is done takes from that queue while another is busy",
     schedules::enclave_backfill, in_place, 0, ThreadLevel::funneled, 0, segmented},
    {"task-detach", "a dataflow graph of tiles and messages, with priority to what leads to a send",
     schedules::task_detach, in_place, 1, ThreadLevel::serialized, schedules::distance_priority,
     by_distance, true},
});

}  // namespace

std::span<const Variant> variants() { return table; }

const Variant& variant_named(std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Variant::name);
  if (found == table.end()) throw std::logic_error("no variant is named " + std::string(name));
  return *found;
}

bool shares_work_between_stages(const Variant& variant) {
  return variant.schedule == schedules::persistent;
}

std::vector<VariantPreset> variant_presets() {
  std::vector<VariantPreset> presets;
  presets.reserve(table.size());
  for (const Variant& variant : table)
    presets.push_back({std::string(variant.name), variant.presets, variant.options});
  return presets;
}

}  // namespace vlasotile
