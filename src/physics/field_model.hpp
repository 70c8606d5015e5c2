#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/group_sum.hpp"
#include "base/parts.hpp"
#include "base/sides.hpp"
#include "grid/axis.hpp"
#include "grid/column_groups.hpp"

namespace vlasotile {

/// What a wall fixes at one time: phi, or else E.
struct WallCondition {
  bool gives_potential = true;
  double value = 0;
  /// At a floating wall, the Boltzmann electrons that arrive during the stage lower the field that
  /// points into the plasma by this much for each unit of their density at the wall.
  double field_per_electron = 0;
};

/// phi and E at a wall.
struct WallValues {
  double potential = 0;
  double field = 0;
};

/// How the self-consistent electric field follows from the charge, by dE/dx = coupling * rho and E
/// = -dphi/dx. On a periodic axis a uniform charge or Boltzmann electrons cancel the mean of rho. A
/// model takes rho on a rank's own columns, and gives E on its `ColumnWindow`. Each solve is
///
///     write charge_density -> take_charge -> solve -> find_field
///
/// It allocates nothing, and a column's bits are the same on every rank.
class FieldModel {
 public:
  virtual ~FieldModel() = default;

  /// Writing it spoils the last field.
  [[nodiscard]] virtual std::span<double> charge_density() = 0;
  /// Once that part of the own columns is written.
  virtual void take_charge(Part part) = 0;
  /// False if the charge is not finite. A periodic model ignores the walls.
  [[nodiscard]] virtual bool solve(const PerSide<WallCondition>& walls) = 0;
  /// Completes E on that part of the window. The parts are those of `take_charge`, or one.
  virtual void find_field(Part part) = 0;
  [[nodiscard]] virtual std::span<const double> field() const = 0;

  /// Writes phi on the own columns. Without walls or Boltzmann electrons its zero is arbitrary. One
  /// thread at a time may call it, beside those that read the field.
  virtual void find_potential(std::span<double> potential) = 0;
  /// Zeros on a periodic axis.
  [[nodiscard]] virtual PerSide<WallValues> at_walls() const { return {}; }
};

/// A model that also serves where each group of ranks has the charge of its own columns alone.
/// Between `take_charge` and `solve`, the caller must then add up the summaries over the groups and
/// fill the rest of `charge_with_halo`.
class SpreadFieldModel : public FieldModel {
 public:
  /// Sets the window, which starts as the own columns.
  virtual void cover(const ColumnWindow& window) = 0;
  /// No |rho| may pass `bound`, and the last bits may depend on it.
  virtual void set_charge_bound(double bound) = 0;
  /// Appends what the other groups need to know, started with this group's.
  virtual void add_summaries(std::vector<GroupSum*>& summaries) = 0;
  /// On the window and a margin on either side; empty if the summaries tell all.
  [[nodiscard]] virtual std::span<double> charge_with_halo() = 0;
  /// A bound on |E| over the whole axis, the same on all ranks.
  [[nodiscard]] virtual double field_bound() const = 0;
};

/// Solves by FFT, for a rank that owns all columns. The Nyquist mode, whose integral vanishes at
/// every point, is left out, and phi has no mean.
[[nodiscard]] std::unique_ptr<FieldModel> make_spectral_field(const Axis& x, double coupling);

/// The time and the memory of an FFT grow with this factor of its length.
[[nodiscard]] constexpr int largest_prime_factor(int number) {
  int factor = 2;
  while (factor * factor <= number) number % factor == 0 ? number /= factor : ++factor;
  return number;
}

}  // namespace vlasotile
