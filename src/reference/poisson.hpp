#pragma once

#include <span>
#include <vector>

#include "physics/field_model.hpp"

namespace vlasotile::reference {

struct Fields {
  std::vector<double> field;
  std::vector<double> potential;
  PerSide<WallValues> walls = {};
};

/// Solves dE/dx = coupling (rho - mean rho) and E = -dphi/dx by a plain discrete Fourier transform,
/// in a time quadratic in the number of columns. The mean and Nyquist modes of both are zero.
[[nodiscard]] Fields solve_poisson(const Axis& x, std::span<const double> rho, double coupling);

/// Solves the same by a quadrature of order 8, from cell to cell.
[[nodiscard]] Fields integrate_gauss_law(const Axis& x, std::span<const double> rho,
                                         double coupling);

/// The periodic phi of `solve_between_walls`' difference equation, with no mean.
[[nodiscard]] std::vector<double> periodic_potential_by_differences(const Axis& x,
                                                                    std::span<const double> rho,
                                                                    double coupling);

/// Solves dE/dx = coupling rho with rho mirrored at the walls: E by the same quadrature, and phi by
/// a difference equation of order 8.
[[nodiscard]] Fields solve_between_walls(const Axis& x, std::span<const double> rho,
                                         double coupling, const PerSide<WallCondition>& walls);

}  // namespace vlasotile::reference
