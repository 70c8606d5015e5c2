#pragma once

#include "guards/start_survey.hpp"
#include "guards/verdicts.hpp"

namespace vlasotile {

/// A case at the step from which a run starts.
struct StartingPlasma {
  const Case& setup;
  const InitialCondition& start;
  SpeciesColumns densities;
  std::span<const SpeciesHealth> health;
};

/// Warns of what is doubtful before the first step, and says what to change. Throws InputError if f
/// is too small for double precision.
void warn_of_start(const StartingPlasma& plasma, const StartSurvey& survey, Verdicts& verdicts);

/// For an f that has reached `share` of its initial maximum in the first or the last row.
[[nodiscard]] std::string edge_warning(const Species& species, double share);
/// `subject` is what has the feature in v. The remedy has at least `least_points`.
[[nodiscard]] std::string narrow_feature_warning(std::string_view subject, const Species& species,
                                                 const Feature& feature, double least_points);
[[nodiscard]] std::string brief_feature_warning(std::string_view key, const Feature& feature,
                                                double dt);

}  // namespace vlasotile
