#pragma once

#include <optional>
#include <span>
#include <vector>

#include "case/case.hpp"

namespace vlasotile {

/// The f that enters through one wall. A particle that is a depth d behind the wall at time t
/// crosses it at t + d / |v|. For a slow one that is far ahead, where the formula may be vast or
/// undefined, so such a value is held near those of the present. One object serves one thread.
class Inflow {
 public:
  /// The species must have an inflow there.
  Inflow(const Case& setup, int species, int side);

  /// Whether the particles of a row move away from the wall. Those at rest to rounding do not.
  [[nodiscard]] bool enters(int row) const;
  /// The value of each row, which is 0 unless it `enters`; empty if the inflow varies in time.
  [[nodiscard]] std::span<const double> steady() const { return steady_; }
  [[nodiscard]] double crossing_time(int row, double time, double cells_deep) const;
  /// values[n] = f at `depth` + n `spacing` cells behind the wall; 0 unless the row `enters`.
  void write(int row, double time, double depth, double spacing, std::span<double> values);

 private:
  [[nodiscard]] double value_at(int row, double time);

  Axis v_;
  double dx_;
  double dt_;
  int side_;
  /// Runs along t, if the inflow varies with it.
  std::optional<FormulaEvaluator> formula_;
  std::vector<double> steady_;
};

}  // namespace vlasotile
