#pragma once

#include "guards/start_warnings.hpp"

namespace vlasotile {

/// Warns of inflows, sources, sinks and wall formulas that the grid or the step cannot follow, and
/// of a missing background.
void warn_of_flows(const StartingPlasma& plasma, const StartSurvey& survey, Verdicts& verdicts);

}  // namespace vlasotile
