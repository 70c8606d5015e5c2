#pragma once

#include <vector>

#include "case/case.hpp"
#include "physics/operators.hpp"

namespace vlasotile {

/// One time step as lists of operators. The field is solved before each list.
struct TimeStep {
  std::vector<OperatorList> stages;
  /// The operators after the last stage. The stored f is owed them: they join the first stage of
  /// the next step, and an output applies them to a copy.
  OperatorList closing;
};

/// The step of the case's method and dt. The kicks of `order6` depend a little on `mean_density`,
/// the initial mean density of the only species.
[[nodiscard]] TimeStep time_step_of(const Case& setup, double mean_density);

/// The step for an empty plasma. It has the stages, kernel and drifts of the real one, and so
/// serves for planning before f is known.
[[nodiscard]] inline TimeStep outline_of_step(const Case& setup) { return time_step_of(setup, 0); }

[[nodiscard]] inline int stages_per_step(const Case& setup) {
  return static_cast<int>(outline_of_step(setup).stages.size());
}

}  // namespace vlasotile
