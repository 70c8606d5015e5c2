#pragma once

#include "guards/start_survey.hpp"
#include "guards/verdicts.hpp"

namespace vlasotile {

/// Warns of inflows, sources, sinks and wall formulas that the grid or the step cannot follow.
void warn_of_flows(const Case& setup, const StartSurvey& survey, Verdicts& verdicts);

}  // namespace vlasotile
