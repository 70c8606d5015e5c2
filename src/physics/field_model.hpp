#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/parts.hpp"
#include "grid/axis.hpp"

namespace vlasotile {

/// How the self-consistent electric field follows from the charge: dE/dx = coupling * (rho - mean
/// rho) and E = -dphi/dx on a periodic axis, with mean E = mean phi = 0. A model takes rho on a
/// rank's own columns, and gives E on its `ColumnWindow`. Each solve is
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
  /// False if the charge is not finite.
  [[nodiscard]] virtual bool solve() = 0;
  /// Completes E on that part of the window. The parts are those of `take_charge`, or one.
  virtual void find_field(Part part) = 0;
  [[nodiscard]] virtual std::span<const double> field() const = 0;

  /// From E on the whole axis.
  [[nodiscard]] virtual std::vector<double> potential(std::span<const double> field) = 0;
};

/// Solves by FFT, for a rank that owns all columns. The Nyquist mode, whose integral vanishes at
/// every point, is left out.
[[nodiscard]] std::unique_ptr<FieldModel> make_spectral_field(const Axis& x, double coupling);

/// The time and the memory of an FFT grow with this factor of its length.
[[nodiscard]] constexpr int largest_prime_factor(int number) {
  int factor = 2;
  while (factor * factor <= number) number % factor == 0 ? number /= factor : ++factor;
  return number;
}

}  // namespace vlasotile
