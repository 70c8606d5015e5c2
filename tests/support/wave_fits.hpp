#pragma once

#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "diagnostics/row.hpp"

namespace vlasotile {

struct TimeRange {
  double from = 0;
  double to = 0;

  [[nodiscard]] bool holds(double time) const { return from <= time && time <= to; }
};

/// A field that goes as exp(gamma t) cos(k x - omega t), or as exp(gamma t) cos(omega t) cos(k x).
struct Wave {
  double omega = 0;
  double gamma = 0;
};

/// Of the least-squares line.
inline double slope(const std::vector<double>& x, const std::vector<double>& y) {
  if (x.size() < 2) throw std::invalid_argument("a line needs two points");
  const double mean_x = std::accumulate(x.begin(), x.end(), 0.0) / static_cast<double>(x.size());
  double covariance = 0;
  double variance = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    covariance += (x[i] - mean_x) * y[i];
    variance += (x[i] - mean_x) * (x[i] - mean_x);
  }
  return covariance / variance;
}

struct EnergyMaxima {
  std::vector<double> times;
  std::vector<double> log_energies;
};

/// The maxima of the field energy, each refined by the parabola through three evenly spaced rows.
inline EnergyMaxima energy_maxima(const std::vector<Diagnostics>& rows, TimeRange range) {
  EnergyMaxima maxima;
  for (std::size_t n = 1; n + 1 < rows.size(); ++n) {
    const double before = std::log(rows[n - 1].field_energy);
    const double here = std::log(rows[n].field_energy);
    const double after = std::log(rows[n + 1].field_energy);
    if (!range.holds(rows[n].time) || here <= before || here < after) continue;
    const double offset = (before - after) / (2 * (before - 2 * here + after));
    maxima.times.push_back(rows[n].time + offset * (rows[n + 1].time - rows[n].time));
    maxima.log_energies.push_back(here - offset * (before - after) / 4);
  }
  return maxima;
}

/// The energy peaks twice a period, and changes at twice the rate of the amplitude.
inline Wave fit_standing_wave(const std::vector<Diagnostics>& rows, TimeRange range) {
  const EnergyMaxima maxima = energy_maxima(rows, range);
  std::vector<double> half_periods(maxima.times.size());
  std::iota(half_periods.begin(), half_periods.end(), 0.0);
  return {.omega = std::numbers::pi / slope(half_periods, maxima.times),
          .gamma = slope(maxima.times, maxima.log_energies) / 2};
}

/// For a growing or travelling wave: lines through the first harmonic's log amplitude and
/// unwrapped phase.
inline Wave fit_first_mode(const std::vector<Diagnostics>& rows, TimeRange range) {
  std::vector<double> times;
  std::vector<double> log_amplitudes;
  std::vector<double> phases;
  for (const Diagnostics& row : rows) {
    if (!range.holds(row.time)) continue;
    const Mode& mode = row.modes.at(0);
    const double previous = phases.empty() ? 0 : phases.back();
    times.push_back(row.time);
    log_amplitudes.push_back(std::log(mode.amplitude));
    phases.push_back(previous + std::remainder(mode.phase - previous, 2 * std::numbers::pi));
  }
  return {.omega = -slope(times, phases), .gamma = slope(times, log_amplitudes)};
}

}  // namespace vlasotile
