#include "guards/harmonics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/array_reductions.hpp"
#include "physics/fftw.hpp"

namespace vlasotile {
namespace {

/// Of the profiles' largest value.
constexpr double rounding_amplitude = 1e-15;
/// Over the median of the upper half of the spectrum, which white noise exceeds about fourfold.
constexpr double noise_margin = 8;
/// Of the strongest harmonic.
constexpr double weakest_line = 5e-4;
/// A line's amplitude over that of every higher harmonic.
constexpr double line_contrast = 100;

/// For m = 0 .. samples/2, in units of the largest value. A profile that is not finite is left out.
std::vector<double> amplitudes_of(std::span<const std::vector<double>> profiles) {
  const auto samples = static_cast<int>(profiles.front().size());
  double largest = 0;
  for (const std::vector<double>& profile : profiles) {
    if (const double size = largest_magnitude(profile); std::isfinite(size)) {
      largest = std::max(largest, size);
    }
  }
  std::vector<double> amplitudes(samples / 2 + 1);
  if (largest == 0) return amplitudes;

  const fftw::Array values = fftw::allocate(samples + 2);
  auto* const modes = reinterpret_cast<fftw_complex*>(values.get());
  const fftw::FreshPlanner planner;
  const fftw::Plan plan(fftw_plan_dft_r2c_1d(samples, values.get(), modes, FFTW_ESTIMATE),
                        &fftw_destroy_plan);
  for (const std::vector<double>& profile : profiles) {
    if (!std::isfinite(largest_magnitude(profile))) continue;
    std::ranges::transform(profile, values.get(), [=](double value) { return value / largest; });
    fftw_execute(plan.get());
    for (std::size_t m = 1; m < amplitudes.size(); ++m) {
      const double square = modes[m][0] * modes[m][0] + modes[m][1] * modes[m][1];
      amplitudes[m] = std::max(amplitudes[m], 2 * std::sqrt(square) / samples);
    }
  }
  return amplitudes;
}

double median_of_upper_half(const std::vector<double>& amplitudes) {
  std::vector upper(amplitudes.begin() + std::ssize(amplitudes) / 2, amplitudes.end());
  const auto middle = upper.begin() + (std::ssize(upper) - 1) / 2;
  std::ranges::nth_element(upper, middle);
  return *middle;
}

}  // namespace

Axis finer_axis(const Axis& x) {
  const unsigned points = std::clamp(8U * x.points, 2048U, 1U << 17U);
  return {x.min, x.max, static_cast<int>(std::bit_ceil(points))};
}

Harmonics harmonics_of(std::span<const std::vector<double>> profiles) {
  const std::vector<double> amplitudes = amplitudes_of(profiles);
  const auto strongest = std::ranges::max_element(amplitudes);
  if (*strongest <= rounding_amplitude) return {};
  const double floor =
      std::max(rounding_amplitude, noise_margin * median_of_upper_half(amplitudes));
  if (*strongest <= floor) return {1, 1, 1};

  Harmonics found;
  found.strongest = found.highest_line = static_cast<int>(strongest - amplitudes.begin());
  double largest_above = 0;
  for (auto m = static_cast<int>(amplitudes.size()) - 1; m >= found.strongest; --m) {
    const double amplitude = amplitudes[m];
    if (amplitude > std::max(floor, weakest_line * *strongest)) {
      if (amplitude > line_contrast * largest_above) {
        found.highest_line = std::max(found.highest_line, m);
      }
      if (amplitude >= *strongest / 2) found.half_width = std::max(found.half_width, m);
    }
    largest_above = std::max(largest_above, amplitude);
  }
  return found;
}

Harmonics harmonics_in_box(const Case& setup, std::vector<std::vector<double>> profiles) {
  if (!setup.walls) return harmonics_of(profiles);
  for (std::vector<double>& profile : profiles) {
    const std::vector<double> image(profile.rbegin(), profile.rend());
    profile.insert(profile.end(), image.begin(), image.end());
  }
  return harmonics_of(profiles);
}

}  // namespace vlasotile
