#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "reference/advection.hpp"
#include "stepper/states.hpp"

namespace vlasotile::reference {

/// A value for each column.
using Profile = std::vector<double>;

/// Per column, the integral of integrand(v, f) dv by the midpoint rule.
template <typename Integrand>
Profile integrate_over_v(const Distribution& f, Integrand integrand) {
  Profile integrals(f.x.points);
  for (int row = 0; row < f.v.points; ++row) {
    const double v = f.v.centre(row);
    for (int column = 0; column < f.x.points; ++column) {
      integrals[column] += integrand(v, f.at(column, row));
    }
  }
  for (double& integral : integrals) integral *= f.v.spacing();
  return integrals;
}

inline double sum(const Profile& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

template <typename Integrand>
double integrate(const Distribution& f, Integrand integrand) {
  return f.x.spacing() * sum(integrate_over_v(f, integrand));
}

inline Profile density_of(const Distribution& of) {
  return integrate_over_v(of, [](double, double f) { return f; });
}

inline Profile flux_of(const Distribution& of) {
  return integrate_over_v(of, [](double v, double f) { return v * f; });
}

inline double entropy_of(const Distribution& of) {
  return integrate(of, [](double, double f) { return f > 0 ? -f * std::log(f) : 0; });
}

inline double largest_at_edge(const Distribution& of) {
  double largest = 0;
  for (int column = 0; column < of.x.points; ++column) {
    largest =
        std::max({largest, std::abs(of.at(column, 0)), std::abs(of.at(column, of.v.points - 1))});
  }
  return largest;
}

inline SpeciesProfiles profiles_of(const Distribution& of) {
  Profile means(of.v.points);
  for (int row = 0; row < of.v.points; ++row) {
    for (int column = 0; column < of.x.points; ++column) means[row] += of.at(column, row);
    means[row] /= of.x.points;
  }
  return {density_of(of), flux_of(of),
          integrate_over_v(of, [](double v, double f) { return v * v * f; }), means};
}

inline InitialMeasures measures_of(const Distribution& of) {
  const auto [least, most] = std::ranges::minmax(of.values);
  return {std::max(-least, most), sum(density_of(of)) / of.x.points};
}

}  // namespace vlasotile::reference
