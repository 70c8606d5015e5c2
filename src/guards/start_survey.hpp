#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "guards/drive_survey.hpp"
#include "guards/flow_survey.hpp"
#include "stepper/states.hpp"

namespace vlasotile {

/// The fine structure of a species' initial f.
struct SpeciesSurvey {
  /// The narrowest feature in v that the grid cannot resolve, of those that hold enough particles
  /// to matter.
  std::optional<Feature> narrowest;
  /// The thermal speed of the narrowest peak that the grid does resolve.
  double coldest_peak = INFINITY;
  /// How far the grid's sums are off from column to column, as a share of the density's ripple.
  double ripple_error = 0;
  /// Where a formula has a peak that lies wholly outside v_range.
  std::optional<double> peak_outside = {};
  /// The least f that was seen.
  double least = 0;
  Harmonics harmonics = {};
  /// Whether f differs little from column to column, so that the particles stream freely.
  bool is_nearly_uniform = false;
};

/// When free streaming on a species' velocity grid first brings a wave back.
struct Recurrence {
  /// 0 if neither the start nor the drive holds a wave.
  int harmonic = 0;
  /// Both count from the start of the run. The wave is back a `period` after its `onset`.
  double onset = 0;
  double period = INFINITY;

  [[nodiscard]] double delay() const { return onset + period; }
};

/// What a few columns and rows of the initial f show, and the drive at a few times. A formula is
/// sampled more finely than the grid, so that what the grid misses is seen too.
struct StartSurvey {
  std::vector<SpeciesSurvey> species;
  DriveSurvey drive;
  /// These two are per species.
  std::vector<FlowSurvey> flows;
  std::vector<Recurrence> recurrences;
};

/// For one thread of one rank. After a restart a file's f is no longer at hand, and is taken to
/// hold harmonic 1. Throws InputError if a file cannot be read.
[[nodiscard]] StartSurvey survey_start(const Case& setup, const InitialCondition& start,
                                       SpeciesColumns densities);

}  // namespace vlasotile
