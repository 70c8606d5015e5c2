#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/processor_set.hpp"
#include "comm/communicator.hpp"

namespace vlasotile {

[[nodiscard]] std::string_view version();
/// Of the sources, with "-dirty" if they had been edited; "unknown" if they came without it.
[[nodiscard]] std::string_view commit();

/// The lines of --info, each as a name and a value.
using BuildInfo = std::vector<std::pair<std::string, std::string>>;
/// MPI must have been started. Call it outside any parallel region.
[[nodiscard]] BuildInfo build_info();

/// What ran, where and when.
struct Provenance {
  struct Rank {
    std::string host;
    /// For each thread, the processors that it was seen on.
    std::vector<std::string> processors;
  };

  BuildInfo info;
  /// In UTC, as in ISO 8601.
  std::string date;
  std::string cpu_model;
  /// Those of the environment that steer OpenMP, the emulator and the slow network.
  std::map<std::string, std::string> variables;
  std::vector<Rank> ranks;
};

/// Collective. Only the root's result is filled in; all but `ranks` describes the root itself.
[[nodiscard]] Provenance gather_provenance(std::span<const ProcessorSet> of_threads,
                                           const Communicator& ranks);

}  // namespace vlasotile
