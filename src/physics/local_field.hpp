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
/// where M = sum_j ((j + 1/2) / points - 1/2) rho_j takes out the mean of E. The sums are exact, so
/// they may be cut anywhere. Between `take_charge` and `solve`, the caller must add up `summary`
/// over the groups and fill the rest of `charge_with_halo`.
class LocalField final : public FieldModel {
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

  LocalField(const Axis& x, double coupling, Interval own_columns, int most_parts = 1);

  /// Sets the window, which starts as the own columns.
  void cover(const ColumnWindow& window);
  /// Sums are exact while no |rho| passes `bound`, and their last bits depend on it.
  void set_charge_bound(double bound);

  [[nodiscard]] std::span<double> charge_density() override;
  void take_charge(Part part) override;
  /// Started with this group's.
  [[nodiscard]] GroupSum& summary();
  /// On the window, and `margin` cells on either side.
  [[nodiscard]] std::span<double> charge_with_halo() { return charge_; }
  [[nodiscard]] bool solve() override;
  /// A bound on |E| over the whole axis, the same on all ranks. It is close from the second solve
  /// on.
  [[nodiscard]] double field_bound() const { return field_bound_; }
  void find_field(Part part) override;
  [[nodiscard]] std::span<const double> field() const override { return field_; }

  [[nodiscard]] std::vector<double> potential(std::span<const double> field) override;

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
  [[nodiscard]] double bound_from(const Summary& whole) const;

  Axis x_;
  double coupling_;
  ColumnWindow window_;
  double charge_bound_ = 0;
  ExactSumScale scale_;
  std::vector<double> charge_;
  std::vector<double> field_;
  PartResults<PartSums> parts_;
  RecordSum<Summary> summary_;

  // Of the last solve.
  ExactParts total_charge_;
  /// The mean of rho is a multiple of the high parts' unit, and a small rest.
  double mean_high_ = 0;
  double mean_rest_ = 0;
  /// The same mean, on the present scale.
  ExactParts last_mean_;
  double moment_ = 0;
  double field_bound_ = 0;
};

/// Completes the `charge_with_halo` of a rank that owns the whole axis.
void fill_periodic_margins(std::span<double> charge_with_halo);

}  // namespace vlasotile
