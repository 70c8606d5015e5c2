#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "moments/species_moments.hpp"

namespace vlasotile {

/// All that has entered and left a run since its start, but for the drive's work.
struct Balance {
  /// Per species. Empty in a run that has no walls, sources or sinks.
  std::vector<SpeciesFlows> species = {};
  /// The electric energy that has come through the walls, and with the charge of sources and sinks.
  double wall_work = 0;
  double source_work = 0;

  /// The two works, and then each species' values.
  [[nodiscard]] std::vector<double> values() const {
    std::vector<double> all{wall_work, source_work};
    for (const SpeciesFlows& flows : species) {
      for (const double value : flows.values()) all.push_back(value);
    }
    return all;
  }
  [[nodiscard]] static Balance of(std::span<const double> all) {
    Balance balance{{}, all[0], all[1]};
    SpeciesFlows::Values values{};
    for (all = all.subspan(2); all.size() >= values.size(); all = all.subspan(values.size())) {
      std::copy_n(all.begin(), values.size(), values.begin());
      balance.species.push_back(SpeciesFlows::of(values));
    }
    return balance;
  }
};

}  // namespace vlasotile
