#pragma once

#include <optional>
#include <vector>

#include "guards/harmonics.hpp"
#include "guards/narrow_features.hpp"
#include "guards/plasma_scales.hpp"

namespace vlasotile {

/// What the external field shows at a few times, and in two columns at many.
struct DriveSurvey {
  Harmonics harmonics;
  /// From the start until the drive is first seen to be on.
  double onset = 0;
  bool is_steady = false;
  /// The briefest pulse or crest that the step cannot resolve. Its position is a time.
  std::optional<Feature> briefest = {};
  /// Per species, the root of |charge/mass dE/dx| averaged over its particles, when that is
  /// largest.
  std::vector<double> bounce_frequencies = {};
};

/// The briefest pulse or crest of a formula's `value_at` a time that the step cannot resolve, of
/// those that matter beside its `largest` value.
[[nodiscard]] std::optional<Feature> briefest_feature(const TimeSettings& time,
                                                      const Formula& formula,
                                                      const std::function<double(double)>& value_at,
                                                      double largest);

[[nodiscard]] DriveSurvey survey_drive(const Case& setup, SpeciesColumns densities);

}  // namespace vlasotile
