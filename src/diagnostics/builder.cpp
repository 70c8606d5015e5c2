#include "diagnostics/builder.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstddef>
#include <numbers>

#include "base/array_reductions.hpp"

namespace vlasotile {
namespace {

constexpr int block_columns = 256;

/// exp(-2 pi i m position / period). Whole turns come off before the factor 2 pi can round them.
std::complex<double> phase_factor(int m, double position, double period) {
  return std::polar(1.0, -2 * std::numbers::pi * std::remainder(m * position, period) / period);
}

double sum(std::span<const double> values) {
  return sum_of_terms(values.size(), [&](std::size_t i) { return values[i]; });
}

/// `a` is the acceleration of each column.
SpeciesDiagnostics after_owed_kick(const SpeciesMoments& stored, std::span<const double> a,
                                   double mass, double dx, double kick_time) {
  const std::span<const double> n = stored.density;
  assert(stored.flux.size() == n.size() && a.size() == n.size());
  const double first = dx * (sum(stored.flux) + kick_time * dot(a, n));
  const double second_gain = dx * sum_of_terms(n.size(), [&](std::size_t i) {
                               const double u = a[i] * kick_time;
                               return u * (2 * stored.flux[i] + u * n[i]);
                             });
  return {.number = dx * sum(n),
          .momentum = mass * first,
          .kinetic_energy = mass / 2 * (stored.second + second_gain),
          .l1 = stored.l1,
          .l2 = std::sqrt(stored.l2_squared),
          .min = stored.min,
          .entropy = stored.entropy};
}

}  // namespace

DiagnosticsBuilder::DiagnosticsBuilder(const Case& setup)
    : time_(setup.time), dx_(setup.x.spacing()), coupling_(setup.field.coupling) {
  for (const Species& species : setup.species) masses_.push_back(species.mass);
  row_.species.resize(setup.species.size());
  row_.modes.resize(setup.output.modes);

  const Axis& x = setup.x;
  const int resolved_modes = std::min(setup.output.modes, (x.points - 1) / 2);
  for (int m = 1; m <= resolved_modes; ++m) {
    Harmonic& harmonic = harmonics_.emplace_back();
    for (int offset = 0; offset < block_columns; ++offset) {
      const std::complex<double> factor = phase_factor(m, offset, x.points);
      harmonic.real_in_block.push_back(factor.real());
      harmonic.imaginary_in_block.push_back(factor.imag());
    }
    for (int first = 0; first < x.points; first += block_columns) {
      harmonic.at_block_start.push_back(phase_factor(m, x.min, x.length()) *
                                        phase_factor(m, first + 0.5, x.points));
    }
  }
}

const Diagnostics& DiagnosticsBuilder::build(const StepValues& values) {
  assert(values.moments.size() == masses_.size());
  row_.step = values.step;
  row_.time = time_.at(values.step);
  row_.external_work = values.external_work;

  row_.kinetic_energy = 0;
  row_.momentum = 0;
  for (std::size_t s = 0; s < masses_.size(); ++s) {
    row_.species[s] = after_owed_kick(values.moments[s], values.accelerations[s], masses_[s], dx_,
                                      values.kick_time_owed);
    row_.kinetic_energy += row_.species[s].kinetic_energy;
    row_.momentum += row_.species[s].momentum;
  }

  row_.field_energy = values.field_energy;
  row_.total_energy = row_.kinetic_energy + (coupling_ == 0 ? 0 : row_.field_energy / coupling_);
  row_.max_field = largest_magnitude(values.field);
  measure_modes(values.field);
  return row_;
}

// Over n columns, the sum of A cos(theta + phase) exp(-i theta) is n/2 A exp(i phase).
void DiagnosticsBuilder::measure_modes(std::span<const double> field) {
  for (std::size_t mode = 0; mode < harmonics_.size(); ++mode) {
    const Harmonic& harmonic = harmonics_[mode];
    std::complex<double> projection;
    std::span<const double> rest = field;
    for (const std::complex<double> at_start : harmonic.at_block_start) {
      const auto block = rest.first(std::min<std::size_t>(block_columns, rest.size()));
      projection += at_start * std::complex(dot(block, harmonic.real_in_block),
                                            dot(block, harmonic.imaginary_in_block));
      rest = rest.subspan(block.size());
    }
    row_.modes[mode] = {2 * std::abs(projection) / static_cast<double>(field.size()),
                        std::arg(projection)};
  }
}

}  // namespace vlasotile
