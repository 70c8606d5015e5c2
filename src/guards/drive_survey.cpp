#include "guards/drive_survey.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/array_reductions.hpp"

namespace vlasotile {
namespace {

/// Of the drive's largest value. Less than this counts as off.
constexpr double least_drive = 1e-3;
/// A longer run is scanned in its beginning, and at the formula's constants.
constexpr Step most_scanned_steps = 2048;

/// The mean of |dE/dx| over the particles. The jump between the ends of the box is left out.
double mean_gradient(std::span<const double> field, const Axis& x,
                     std::span<const double> density) {
  double weighted = 0;
  double particles = 0;
  for (std::size_t n = 1; n < field.size(); ++n) {
    const double weight = std::abs(density[n * density.size() / field.size()]);
    weighted += weight * std::abs(field[n] - field[n - 1]);
    particles += weight;
  }
  return particles > 0 ? weighted / particles / x.spacing() : 0;
}

}  // namespace

std::optional<Feature> briefest_feature(const TimeSettings& time, const Formula& formula,
                                        const std::function<double(double)>& value_at,
                                        double largest) {
  const Step steps = std::min(time.steps, most_scanned_steps);
  if (steps == 0) return std::nullopt;
  std::vector<double> suspects = constants_in(formula);
  std::erase_if(suspects, [&](double t) { return t < time.start || t > time.at(time.steps); });
  std::optional<Feature> briefest;
  const Axis scanned{time.start, time.at(steps), static_cast<int>(steps)};
  for (const Feature& feature : scan_finely(value_at, scanned, suspects).features) {
    if (!feature.is_narrow || feature.height <= least_drive * largest) continue;
    if (!briefest || feature.width < briefest->width) briefest = feature;
  }
  return briefest;
}

DriveSurvey survey_drive(const Case& setup, SpeciesColumns densities) {
  DriveSurvey survey;
  survey.bounce_frequencies.resize(setup.species.size());
  if (!setup.field.external) return survey;
  const Axis x = finer_axis(setup.x);
  const int times = std::clamp((1 << 16) / x.points, 8, 32);
  const double interval = setup.time.duration() / (times - 1);
  FormulaEvaluator drive(*setup.field.external, x);
  std::vector profiles(times, std::vector<double>(x.points));
  std::vector<double> sizes;
  for (std::vector<double>& profile : profiles) {
    drive.evaluate(setup.time.start + interval * static_cast<double>(sizes.size()), 0, profile);
    sizes.push_back(largest_magnitude(profile));
    for (std::size_t index = 0; index < densities.size(); ++index) {
      const double square =
          setup.species[index].charge_over_mass() * mean_gradient(profile, x, densities[index]);
      double& frequency = survey.bounce_frequencies[index];
      if (std::isfinite(square)) frequency = std::max(frequency, std::sqrt(std::abs(square)));
    }
  }

  const auto largest = std::ranges::max_element(sizes);
  const auto on =
      std::ranges::find_if(sizes, [&](double size) { return !(size < least_drive * *largest); });
  survey.onset = interval * static_cast<double>(on - sizes.begin());
  survey.is_steady = std::ranges::count(profiles, profiles.front()) == times;
  // A pulse that falls between the samples is taken for harmonic 1.
  survey.harmonics = *largest == 0 ? Harmonics{1, 1, 1} : harmonics_in_box(setup, profiles);
  const std::vector<double>& strongest = profiles[largest - sizes.begin()];
  const auto peak =
      std::ranges::max_element(strongest, {}, [](double field) { return std::abs(field); });
  for (const int column : {static_cast<int>(peak - strongest.begin()),
                           static_cast<int>(x.points / std::numbers::phi)}) {
    const auto brief = briefest_feature(
        setup.time, *setup.field.external, [&](double t) { return drive.value_at(t, column); },
        *largest);
    if (brief && (!survey.briefest || brief->width < survey.briefest->width))
      survey.briefest = brief;
  }
  return survey;
}

}  // namespace vlasotile
