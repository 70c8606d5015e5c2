#pragma once

#include "base/group_sum.hpp"
#include "grid/column_groups.hpp"
#include "moments/exact_parts.hpp"
#include "physics/field_model.hpp"

namespace vlasotile {

/// Gauss's law as a prefix sum with a correction of order 8. With s = rho - mean rho,
///
///     E_i = coupling dx (sum_{j<i} s_j + s_i / 2 + sum_k c_k (s_{i+k} - s_{i-k}) + M)
///
/// where M = sum_j ((j + 1/2) / points - 1/2) rho_j takes out the mean of E. Between walls s = rho,
/// which is mirrored at each, and the field at the left wall takes the place of M. The sums are
/// exact, so they may be cut anywhere.
class LocalField final : public SpreadFieldModel {
 public:
  /// The correction reads this many columns on either side.
  static constexpr int margin = 3;

  /// What the other groups need to know of a run of columns. Its charges have the last solve's mean
  /// taken off, which leaves the running sum close to E. None depends on the cuts.
  struct Summary {
    ExactParts charge;
    /// The extremes of each part of the running sum of `charge`.
    ExactParts least_sum;
    ExactParts most_sum;
    /// Its share of M.
    ExactParts moment;
    /// The largest magnitude among the charges.
    double largest_charge = 0;

    void append(const Summary& next);
  };

  /// What the curvature of phi next to each wall adds to it, in units of coupling dx^2.
  struct WallTerms {
    PerSide<ExactParts> of = {};

    void append(const WallTerms& next) {
      for (const int side : both_sides) of[side] += next.of[side];
    }
  };

  LocalField(const Axis& x, bool is_periodic, double coupling, Interval own_columns,
             int most_parts = 1);

  void cover(const ColumnWindow& window) override;
  void set_charge_bound(double bound) override;

  [[nodiscard]] std::span<double> charge_density() override;
  void take_charge(Part part) override;
  void add_summaries(std::vector<GroupSum*>& summaries) override;
  /// The cells past a wall need not be filled.
  [[nodiscard]] std::span<double> charge_with_halo() override { return charge_; }
  [[nodiscard]] bool solve(const PerSide<WallCondition>& walls) override;
  /// On a periodic axis it is close from the second solve on.
  [[nodiscard]] double field_bound() const override { return field_bound_; }
  void find_field(Part part) override;
  [[nodiscard]] std::span<const double> field() const override { return field_; }

  void find_potential(std::span<double> potential) override;
  [[nodiscard]] PerSide<WallValues> at_walls() const override { return at_walls_; }

 private:
  struct PartSums {
    Summary summary;
    int columns = 0;
    /// The sum of rho over all columns of the axis before the part.
    ExactParts charge_before;
  };

  [[nodiscard]] double* charge_at(int cell) {
    return charge_.data() + (cell - window_.cells.lo + margin);
  }
  [[nodiscard]] ExactParts moment_of(int column, double rho) const {
    return ExactParts::of((column - (x_.points - 1) / 2.0) * (1.0 / x_.points) * rho, scale_);
  }
  void mirror_margins();
  void meet_walls(const PerSide<WallCondition>& walls, const Summary& whole);
  [[nodiscard]] double bound_from(const Summary& whole) const;

  Axis x_;
  bool is_periodic_;
  double coupling_;
  ColumnWindow window_;
  double charge_bound_ = 0;
  ExactSumScale scale_;
  std::vector<double> charge_;
  std::vector<double> field_;
  PartResults<PartSums> parts_;
  RecordSum<Summary> summary_;
  RecordSum<WallTerms> wall_terms_;

  // Of the last solve.
  ExactParts total_charge_;
  /// The mean of rho is a multiple of the high parts' unit, and a small rest.
  double mean_high_ = 0;
  double mean_rest_ = 0;
  /// The same mean, on the present scale.
  ExactParts last_mean_;
  double moment_ = 0;
  double field_bound_ = 0;
  PerSide<WallValues> at_walls_ = {};
};

/// Completes the `charge_with_halo` of a rank that owns the whole axis.
void fill_periodic_margins(std::span<double> charge_with_halo);

/// phi with no mean, from E on the whole of a periodic axis, by the same quadrature.
[[nodiscard]] std::vector<double> integrate_periodic_field(const Axis& x,
                                                           std::span<const double> field);

}  // namespace vlasotile
