#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/errors.hpp"
#include "case/case.hpp"
#include "grid/column_groups.hpp"
#include "physics/stage_sequence.hpp"

namespace vlasotile {

/// The external field of a case, which is added to E in the force. It keeps two stages' values, so
/// one stage's stay valid while the next one's are found early.
class Drive {
 public:
  /// `setup` and `stages` must outlive it.
  Drive(const Case& setup, const StageSequence& stages, const ColumnWindow& window, int most_parts);

  void cover(const ColumnWindow& window);
  /// Finds that part of the field at the start of `stage`, unless the stage has been closed.
  void evaluate(StageIndex stage, Part part);
  /// Once all parts are evaluated. Returns the largest magnitude on the window.
  double close(StageIndex stage);
  /// On the window; zeros without a drive.
  [[nodiscard]] std::span<const double> at(StageIndex stage) const {
    return kept_[place_of(stage)].values;
  }
  /// Names the first column of the whole axis whose value is not finite.
  [[nodiscard]] RunError failure_at(StageIndex stage);

 private:
  struct Kept {
    std::vector<double> values;
    PartResults<double> peaks;
    std::optional<StageIndex> closed_stage = {};
  };

  [[nodiscard]] std::size_t place_of(StageIndex stage) const { return stage % kept_.size(); }

  const Case& setup_;
  const StageSequence& stages_;
  ColumnWindow window_;
  /// One for each part; none without a drive.
  std::vector<FormulaEvaluator> formulas_;
  std::vector<Kept> kept_;
};

}  // namespace vlasotile
