#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/array_reductions.hpp"
#include "grid/axis.hpp"

namespace vlasotile {

/// How the self-consistent electric field follows from the charge. All arrays are per column.
class FieldModel {
 public:
  virtual ~FieldModel() = default;

  /// Finds E from the charge density. It allocates nothing, and gives the same bits on every rank.
  virtual void solve(std::span<const double> charge_density) = 0;

  // These describe the last solution.
  [[nodiscard]] virtual std::span<const double> field() const = 0;
  [[nodiscard]] virtual std::vector<double> potential() const = 0;
  [[nodiscard]] virtual double energy() const = 0;
  /// Writes E as Ampere's law predicts it after `current` has flowed for `time`.
  virtual void predict(std::span<const double> current, double time,
                       std::span<double> later_field) const = 0;
};

/// The integral of E^2 / 2 dx.
[[nodiscard]] inline double electric_energy(std::span<const double> field, const Axis& x) {
  return x.spacing() / 2 * dot(field, field);
}

/// Solves dE/dx = coupling * (rho - mean rho) and E = -dphi/dx on a periodic axis by FFT, with mean
/// E = mean phi = 0. The Nyquist mode, whose integral vanishes at every point, is left out.
[[nodiscard]] std::unique_ptr<FieldModel> make_spectral_field(const Axis& x, double coupling);

}  // namespace vlasotile
