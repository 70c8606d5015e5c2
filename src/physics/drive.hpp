#pragma once

#include <optional>
#include <span>
#include <vector>

#include "case/case.hpp"

namespace vlasotile {

/// The external field of a case, which is added to E in the force.
class Drive {
 public:
  explicit Drive(const Case& setup);

  /// Per column, valid until the next call; zeros without a drive. Throws RunError if a value is
  /// not finite.
  [[nodiscard]] std::span<const double> at(double time);

 private:
  const Case& setup_;
  std::optional<FormulaEvaluator> formula_;
  std::vector<double> values_;
};

}  // namespace vlasotile
