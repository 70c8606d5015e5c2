#pragma once

#include <vector>

#include "grid/axis.hpp"

namespace vlasotile::bench {

/// The advection of `unsplit` at degree 5 as one would first write it: a point at a time, on one
/// array with a wide halo. The field is fixed and the halo is not refreshed, which both favour it.
class ScalarUnsplit {
 public:
  /// Starts from strong Landau damping.
  ScalarUnsplit(const Axis& x, const Axis& v, double dt);

  void step();
  /// The sum of the new values over that of the old, which the method keeps close to 1.
  [[nodiscard]] double number_ratio() const;

 private:
  [[nodiscard]] const double* old_value(int column, int row) const;

  Axis x_;
  Axis v_;
  double dt_;
  int halo_;
  int stride_;
  std::vector<double> acceleration_;
  std::vector<double> old_;
  std::vector<double> new_;
};

}  // namespace vlasotile::bench
