#include "reference/poisson.hpp"

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <numeric>

namespace vlasotile::reference {
namespace {

void subtract_mean(std::vector<long double>& values) {
  const long double mean = std::accumulate(values.begin(), values.end(), 0.0L) / values.size();
  for (long double& value : values) value -= mean;
}

/// `factor` times the integral of a periodic function less its mean, with no mean itself. From one
/// cell centre to the next, it integrates the polynomial through the eight nearest values.
std::vector<double> periodic_integral(const Axis& x, std::span<const double> values,
                                      double factor) {
  constexpr std::array<long double, 4> weights{68323, -9531, 1879, -191};
  const std::size_t n = values.size();
  std::vector<long double> source(values.begin(), values.end());
  subtract_mean(source);
  std::vector<long double> integral(n);
  for (std::size_t i = 1; i < n; ++i) {
    long double gain = 0;
    for (std::size_t k = 0; k < weights.size(); ++k) {
      gain += weights[k] * (source[(i + k) % n] + source[(i - 1 + weights.size() * n - k) % n]);
    }
    integral[i] = integral[i - 1] + factor * x.spacing() * gain / 120960;
  }
  subtract_mean(integral);
  return {integral.begin(), integral.end()};
}

}  // namespace

Fields integrate_gauss_law(const Axis& x, std::span<const double> rho, double coupling) {
  const std::vector<double> field = periodic_integral(x, rho, coupling);
  return {field, periodic_integral(x, field, -1)};
}

Fields solve_poisson(const Axis& x, std::span<const double> rho, double coupling) {
  const std::size_t n = rho.size();
  std::vector<double> cosine(n);
  std::vector<double> sine(n);
  for (std::size_t i = 0; i < n; ++i) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(i) / x.points;
    cosine[i] = std::cos(angle);
    sine[i] = std::sin(angle);
  }
  // Left in, the mean would leak into every mode through the rounding of the table.
  const double mean = std::accumulate(rho.begin(), rho.end(), 0.0) / x.points;

  // A source a cos(kx) + b sin(kx) gives E = (a sin(kx) - b cos(kx)) / k and phi = source / k^2.
  Fields fields{std::vector<double>(n), std::vector<double>(n)};
  for (std::size_t m = 1; 2 * m < n; ++m) {
    double a = 0;
    double b = 0;
    for (std::size_t i = 0; i < n; ++i) {
      a += (rho[i] - mean) * cosine[m * i % n];
      b += (rho[i] - mean) * sine[m * i % n];
    }
    a *= 2 * coupling / x.points;
    b *= 2 * coupling / x.points;

    const double k = 2 * std::numbers::pi * static_cast<double>(m) / x.length();
    for (std::size_t i = 0; i < n; ++i) {
      fields.field[i] += (a * sine[m * i % n] - b * cosine[m * i % n]) / k;
      fields.potential[i] += (a * cosine[m * i % n] + b * sine[m * i % n]) / (k * k);
    }
  }
  return fields;
}

}  // namespace vlasotile::reference
