#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "case/load.hpp"
#include "comm/session.hpp"

namespace vlasotile {

class Span;

/// An ordering and threading of the same operations, never different numerics.
struct Variant {
  std::string_view name;
  std::string_view summary;
  void (*schedule)(Span&);
  ParallelModes presets;
  /// How many tasks the variant may have queued at once for each tile, or for each chunk of tiles.
  int tasks_per_tile = 0;
  ThreadLevel thread_level = ThreadLevel::funneled;
  /// The highest task priority that the variant relies on.
  int priorities_used = 0;
  /// The defaults of the options that this variant has.
  VariantOptions options = {};
  bool detaches_tasks = false;
};

/// The one table that options, help, tests and benchmarks read. The default comes first.
[[nodiscard]] std::span<const Variant> variants();
/// `name` must be in the table.
[[nodiscard]] const Variant& variant_named(std::string_view name);
[[nodiscard]] std::vector<VariantPreset> variant_presets();

/// Whether its threads share the work between two stages, which the papers leave to one thread.
[[nodiscard]] bool shares_work_between_stages(const Variant& variant);

}  // namespace vlasotile
