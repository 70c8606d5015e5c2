#pragma once

#include <complex>
#include <span>
#include <vector>

#include "case/case.hpp"
#include "diagnostics/row.hpp"
#include "moments/species_moments.hpp"

namespace vlasotile {

/// What a solver knows at a whole step, while its stored f is still owed a kick.
struct StepValues {
  Step step = 0;
  std::span<const double> field;
  double field_energy = 0;
  /// Per species.
  std::span<const SpeciesMoments> moments = {};
  std::span<const std::vector<double>> accelerations = {};
  /// The duration of the owed kick, and the drive's work with that kick included.
  double kick_time_owed = 0;
  double external_work = 0;
};

/// Turns the field and the moments of the stored f into the diagnostics of a whole step.
class DiagnosticsBuilder {
 public:
  explicit DiagnosticsBuilder(const Case& setup);

  /// The owed kick moves a column by u = acceleration * kick_time_owed, which takes its moments
  /// (n, m1, m2) to (n, m1 + u n, m2 + 2 u m1 + u^2 n). Sums have a fixed order, nothing is
  /// allocated, and the row is valid until the next call.
  const Diagnostics& build(const StepValues& values);

 private:
  /// exp(-2 pi i m x / length), factored by blocks of columns so that many modes on a wide grid
  /// still take little memory.
  struct Harmonic {
    /// The factor from a block's first column to each of its columns.
    std::vector<double> real_in_block;
    std::vector<double> imaginary_in_block;
    /// The value at each block's first column.
    std::vector<std::complex<double>> at_block_start;
  };

  void measure_modes(std::span<const double> field);

  TimeSettings time_;
  double dx_;
  double coupling_;
  std::vector<double> masses_;
  /// m = 1, 2, ..., as far as the grid resolves them.
  std::vector<Harmonic> harmonics_;
  Diagnostics row_;
};

}  // namespace vlasotile
