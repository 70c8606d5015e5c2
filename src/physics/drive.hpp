#pragma once

#include <optional>
#include <span>
#include <vector>

#include "case/case.hpp"
#include "physics/operators.hpp"

namespace vlasotile {

/// The external field of a case, which is added to E in the force.
class Drive {
 public:
  explicit Drive(const Case& setup);

  /// Per column; zeros without a drive. The last two times are kept, so a stage's values stay valid
  /// while the next stage's are asked for early. Throws RunError if a value is not finite.
  [[nodiscard]] std::span<const double> at(double time);

 private:
  const Case& setup_;
  std::optional<FormulaEvaluator> formula_;
  std::optional<double> time_;
  std::vector<double> values_;
  std::vector<double> previous_values_;
};

class Forces;

/// The account of the work that the drive has done on the plasma.
class DriveWork {
 public:
  /// Opens the account at the stage that `forces` has solved, which is to apply `operators`.
  /// `setup` and `forces` must outlive it.
  DriveWork(const Case& setup, const Forces& forces, const OperatorList& operators, double done);

  /// The moments that the account needs at the start of every stage.
  [[nodiscard]] MomentSet needs() const { return {.flux = is_driven_}; }
  /// Books the stage that has ended, once the forces of the next one are solved.
  void enter_stage(const OperatorList& operators);

  /// The work done on the stored f.
  [[nodiscard]] double done() const { return done_; }
  /// The same, once f has had the operators that it is owed.
  [[nodiscard]] double including(const OperatorList& owed) const;

 private:
  /// The work of a list is from_start + end_weight * (the power at its end).
  struct Work {
    double from_start = 0;
    double end_weight = 0;
  };

  [[nodiscard]] Work work_of(const OperatorList& operators) const;
  [[nodiscard]] double work_of_kick(double time) const;
  /// The integral of E_external J dx.
  [[nodiscard]] double power() const;

  const Case& setup_;
  const Forces& forces_;
  bool is_driven_;
  double done_;
  Work of_this_stage_;
};

}  // namespace vlasotile
