#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "moments/species_moments.hpp"
#include "reference/advection.hpp"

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

inline Profile density_of(const Distribution& f) {
  return integrate_over_v(f, [](double, double value) { return value; });
}

inline Profile flux_of(const Distribution& f) {
  return integrate_over_v(f, [](double v, double value) { return v * value; });
}

inline double entropy_of(const Distribution& f) {
  return integrate(f,
                   [](double, double value) { return value > 0 ? -value * std::log(value) : 0; });
}

inline double largest_at_edge(const Distribution& f) {
  double largest = 0;
  for (int column = 0; column < f.x.points; ++column) {
    largest =
        std::max({largest, std::abs(f.at(column, 0)), std::abs(f.at(column, f.v.points - 1))});
  }
  return largest;
}

inline SpeciesProfiles profiles_of(const Distribution& f) {
  Profile means(f.v.points);
  for (int row = 0; row < f.v.points; ++row) {
    for (int column = 0; column < f.x.points; ++column) means[row] += f.at(column, row);
    means[row] /= f.x.points;
  }
  return {density_of(f), flux_of(f),
          integrate_over_v(f, [](double v, double value) { return v * v * value; }), means};
}

inline InitialMeasures measures_of(const Distribution& f) {
  const auto [least, most] = std::ranges::minmax(f.values);
  return {std::max(-least, most), sum(density_of(f)) / f.x.points};
}

}  // namespace vlasotile::reference
