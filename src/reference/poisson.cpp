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

using Precise = std::vector<long double>;

/// The value at any index of a periodic function.
long double periodic_at(const Precise& values, std::ptrdiff_t index) {
  const std::ptrdiff_t n = std::ssize(values);
  return values[(index % n + n) % n];
}

/// `factor` times the integral of a periodic function from the first cell centre to each. From one
/// to the next, it integrates the polynomial through the eight nearest values.
Precise running_integral(const Precise& values, long double factor) {
  constexpr std::array<long double, 4> weights{68323, -9531, 1879, -191};
  Precise integral(values.size());
  for (std::ptrdiff_t i = 1; i < std::ssize(values); ++i) {
    long double gain = 0;
    for (std::ptrdiff_t k = 0; k < std::ssize(weights); ++k) {
      gain += weights[k] * (periodic_at(values, i + k) + periodic_at(values, i - 1 - k));
    }
    integral[i] = integral[i - 1] + factor * gain / 120960;
  }
  return integral;
}

/// `factor` times the integral of a periodic function less its mean, with no mean itself.
std::vector<double> periodic_integral(const Axis& x, std::span<const double> values,
                                      double factor) {
  Precise source(values.begin(), values.end());
  subtract_mean(source);
  Precise integral = running_integral(source, factor * x.spacing());
  subtract_mean(integral);
  return {integral.begin(), integral.end()};
}

Precise second_difference(const Precise& values) {
  Precise result(values.size());
  for (std::ptrdiff_t i = 0; i < std::ssize(values); ++i) {
    result[i] = periodic_at(values, i - 1) - 2 * values[i] + periodic_at(values, i + 1);
  }
  return result;
}

/// The solution of u'' = source, in units of cells, that has u[-1] = u[0] = 0. It has one value
/// more than the periodic source. With d^2 the second difference,
///   d^2 u = (1 + d^2/12 - d^4/240 + 31 d^6/60480) source.
Precise double_integral(const Precise& source) {
  const Precise second = second_difference(source);
  const Precise fourth = second_difference(second);
  const Precise sixth = second_difference(fourth);
  Precise u(source.size() + 1);
  long double slope = 0;
  for (std::size_t i = 0; i < source.size(); ++i) {
    slope += source[i] + second[i] / 12 - fourth[i] / 240 + 31 * sixth[i] / 60480;
    u[i + 1] = u[i] + slope;
  }
  return u;
}

/// For u'' = source, with both even about the face before cell `first`: u there, less u in that
/// cell.
long double offset_at_face(const Precise& source, std::ptrdiff_t first) {
  const Precise second = second_difference(source);
  const Precise fourth = second_difference(second);
  // Of the double integral's correction, and of the interpolation of a double sum to the face.
  const long double in_cell = source[first] / 12 - second[first] / 240 + 31 * fourth[first] / 60480;
  return -in_cell - (source[first] / 24 - 17 * (second[first] * 3) / 5760 +
                     367 * (fourth[first] * 5) / 967680);
}

}  // namespace

Fields integrate_gauss_law(const Axis& x, std::span<const double> rho, double coupling) {
  const std::vector<double> field = periodic_integral(x, rho, coupling);
  return {field, periodic_integral(x, field, -1)};
}

std::vector<double> periodic_potential_by_differences(const Axis& x, std::span<const double> rho,
                                                      double coupling) {
  Precise source(rho.begin(), rho.end());
  subtract_mean(source);
  Precise u = double_integral(source);
  const long double slope = u.back() / x.points;
  u.pop_back();
  for (int i = 0; i < x.points; ++i)
    u[i] = -coupling * x.spacing() * x.spacing() * (u[i] - slope * i);
  subtract_mean(u);
  return {u.begin(), u.end()};
}

// The box and its mirror image make a periodic function.
Fields solve_between_walls(const Axis& x, std::span<const double> rho, double coupling,
                           const PerSide<WallCondition>& walls) {
  const int n = x.points;
  const long double dx = x.spacing();
  Precise source(rho.begin(), rho.end());
  source.insert(source.end(), rho.rbegin(), rho.rend());
  for (long double& value : source) value *= coupling;

  // The solution that has E = phi = 0 at the left wall. E is odd about the right wall's value.
  Precise field = running_integral(source, dx);
  const long double rise = dx * std::accumulate(source.begin(), source.begin() + n, 0.0L);
  const long double first_field = rise - (field[n - 1] + field[n]) / 2;
  const Precise u = double_integral(source);
  const auto potential_of = [&, at_left = offset_at_face(source, 0)](long double value) {
    return -dx * dx * (value - at_left);
  };
  const long double right_potential =
      potential_of((u[n - 1] + u[n]) / 2 + offset_at_face(source, n));

  const auto& [left, right] = walls;
  long double left_field = left.value;
  if (left.gives_potential) {
    left_field = right.gives_potential ? (left.value + right_potential - right.value) / x.length()
                                       : right.value - rise;
  }
  const long double change = right_potential - left_field * x.length();
  const long double left_potential = left.gives_potential    ? left.value
                                     : right.gives_potential ? right.value - change
                                                             : 0;

  Fields fields{std::vector<double>(n), std::vector<double>(n)};
  for (int i = 0; i < n; ++i) {
    fields.field[i] = static_cast<double>(left_field + first_field + field[i]);
    fields.potential[i] =
        static_cast<double>(left_potential - left_field * (i + 0.5L) * dx + potential_of(u[i]));
  }
  fields.walls[left_side] = {static_cast<double>(left_potential), static_cast<double>(left_field)};
  fields.walls[right_side] = {
      right.gives_potential ? right.value : static_cast<double>(left_potential + change),
      right.gives_potential ? static_cast<double>(left_field + rise) : right.value};
  return fields;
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
