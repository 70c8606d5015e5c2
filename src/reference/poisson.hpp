#pragma once

#include <span>
#include <vector>

#include "grid/axis.hpp"

namespace vlasotile::reference {

struct Fields {
  std::vector<double> field;
  std::vector<double> potential;
};

/// Solves dE/dx = coupling (rho - mean rho) and E = -dphi/dx by a plain discrete Fourier transform,
/// in a time quadratic in the number of columns. The mean and Nyquist modes of both are zero.
[[nodiscard]] Fields solve_poisson(const Axis& x, std::span<const double> rho, double coupling);

/// Solves the same by a quadrature of order 8, from cell to cell.
[[nodiscard]] Fields integrate_gauss_law(const Axis& x, std::span<const double> rho,
                                         double coupling);

}  // namespace vlasotile::reference
