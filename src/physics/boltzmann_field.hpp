#pragma once

#include <vector>

#include "case/case.hpp"
#include "physics/field_model.hpp"
#include "physics/tridiagonal.hpp"

namespace vlasotile {

/// The field with Boltzmann electrons: Numerov's equations for phi, solved by Newton's method from
/// the last phi; see docs/bounded.md. Every rank solves the whole axis, and so gets the same bits.
class BoltzmannField final : public SpreadFieldModel {
 public:
  /// `setup` must outlive it. `density` is the electrons' at phi = 0. `potential` is empty, or the
  /// `state` that solves the first charge.
  BoltzmannField(const Case& setup, double density, const ColumnGroups& groups,
                 std::span<const double> potential);

  void cover(const ColumnWindow& window) override;
  void set_charge_bound(double) override {}

  [[nodiscard]] std::span<double> charge_density() override;
  void take_charge(Part) override {}
  void add_summaries(std::vector<GroupSum*>& summaries) override;
  [[nodiscard]] std::span<double> charge_with_halo() override { return {}; }
  /// Until this is called, `solve` takes the charge to be the one that it has solved already.
  void expect_new_charge() { is_solved_ = false; }
  /// Throws BoltzmannFailure if it finds no solution.
  [[nodiscard]] bool solve(const PerSide<WallCondition>& walls) override;
  [[nodiscard]] double field_bound() const override;
  void find_field(Part part) override;
  [[nodiscard]] std::span<const double> field() const override { return field_; }

  void find_potential(std::span<double> potential) override;
  [[nodiscard]] PerSide<WallValues> at_walls() const override { return at_walls_; }

  /// phi at the left wall, in each column, and at the right wall. On a periodic axis the two ends
  /// are images.
  [[nodiscard]] std::span<const double> state() const { return potential_; }
  /// The electrons' density at the same places.
  [[nodiscard]] std::span<const double> electrons() const { return electrons_; }

 private:
  /// The charge of the whole axis, which the groups put together.
  class WholeCharge final : public GroupSum {
   public:
    explicit WholeCharge(const ColumnGroups& groups) : groups_(groups), values_(groups.points()) {}

    [[nodiscard]] std::span<double> own() { return part(groups_.own_columns()); }
    [[nodiscard]] std::span<const double> whole() const { return values_; }
    void start() { joined_ = {groups_.own, groups_.own + 1}; }

    [[nodiscard]] std::size_t size_for(Interval groups) const override {
      return groups_.columns_of(groups).size();
    }
    [[nodiscard]] std::span<const double> values() const override {
      return whole().subspan(groups_.columns_of(joined_).lo, size_for(joined_));
    }
    void join(std::span<const double> values, Interval groups, bool /*comes_first*/) override {
      std::ranges::copy(values, part(groups_.columns_of(groups)).begin());
      joined_ = hull(joined_, groups);
    }

   private:
    [[nodiscard]] std::span<double> part(Interval columns) {
      return std::span(values_).subspan(columns.lo, columns.size());
    }

    ColumnGroups groups_;
    std::vector<double> values_;
    Interval joined_;
  };

  [[nodiscard]] bool is_linear() const { return model_.model == BoltzmannModel::linear; }
  void iterate(const PerSide<WallCondition>& walls);
  void find_electrons();
  /// Finds `curvature_` and its images from the charge and the electrons.
  void find_curvature();
  void linearise(const PerSide<WallCondition>& walls);
  void take_small_step(std::span<const double> step);
  void take_damped_step(std::span<const double> step, const PerSide<WallCondition>& walls);
  void differentiate(const PerSide<WallCondition>& walls);

  const Case& setup_;
  const BoltzmannElectrons& model_;
  double density_;
  int points_;
  ColumnWindow window_;
  WholeCharge charge_;
  bool has_start_;
  bool is_solved_;
  // Column i is at place i + 1 in these three.
  std::vector<double> potential_;
  std::vector<double> electrons_;
  /// -dx^2 phi'' = dx^2 coupling (rho - electrons)
  std::vector<double> curvature_;
  TridiagonalSystem newton_;
  std::vector<double> whole_field_;
  std::vector<double> field_;
  PerSide<WallValues> at_walls_ = {};
};

}  // namespace vlasotile
