#pragma once

#include <span>

#include "case/case.hpp"
#include "moments/species_moments.hpp"
#include "reference/advection.hpp"

namespace vlasotile::reference {

/// What a stage has added to a species and taken from it.
struct StageFlows {
  SpeciesFlows totals = {};
  /// Per column, the density that sources and sinks have added.
  std::vector<double> sourced;
};

/// When a stage begins, and for how long it kicks and drifts.
struct StageTimes {
  double start = 0;
  double kick = 0;
  double drift = 0;
};

/// Takes a species' f through the kick, half of its source and sink, the drift with any walls, and
/// the other half.
StageFlows take_open_stage(const Case& setup, int species, Distribution& f,
                           std::span<const double> acceleration, StageTimes times);

}  // namespace vlasotile::reference
