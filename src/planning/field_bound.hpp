#pragma once

#include <span>
#include <vector>

#include "case/case.hpp"
#include "grid/reach.hpp"
#include "physics/operators.hpp"

namespace vlasotile {

/// A bound on each species' acceleration, for which plans are built before the field is known. It
/// is kept as the whole cells that the longest kick moves. Results never depend on it.
class FieldBound {
 public:
  /// Starts at one cell, for stages that apply each of `lists` in turn. `setup` must outlive it.
  FieldBound(const Case& setup, std::vector<OperatorList> lists);

  /// `accelerations` is per species.
  [[nodiscard]] bool holds(std::span<const double> accelerations) const;
  /// Raises each bound that is passed, with headroom.
  void raise_to(std::span<const double> accelerations);
  /// How far each list reads while the bound holds.
  [[nodiscard]] std::vector<Reach> reaches(const Tiling& tiling) const;

 private:
  [[nodiscard]] double cells_moved(int species, double acceleration) const;
  [[nodiscard]] Reach::Species reach_of(const OperatorList& operators, int species,
                                        const Tiling& tiling) const;

  const Case& setup_;
  std::vector<OperatorList> lists_;
  double longest_kick_ = 0;
  std::vector<double> cells_;
};

}  // namespace vlasotile
