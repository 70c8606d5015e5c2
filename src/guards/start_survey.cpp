#include "guards/start_survey.hpp"

#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>
#include <set>

#include "base/array_reductions.hpp"

namespace vlasotile {
namespace {

using Samples = std::vector<double>;

constexpr int sampled_columns = 10;
constexpr int sampled_rows = 8;
/// The shares of the particles above which a narrow feature matters. A weak beam can still drive a
/// wave; but an array may be noisy, and only its points are known.
constexpr double least_share_in_formula = 1e-6;
constexpr double least_share_in_array = 1e-3;
/// Of the largest f.
constexpr double most_variation_if_uniform = 0.05;

/// The densest column, and others in steps of the golden ratio, which no harmonic keeps pace with.
std::set<int> columns_to_sample(std::span<const double> density) {
  const auto points = static_cast<int>(density.size());
  std::set<int> columns{static_cast<int>(std::ranges::max_element(density) - density.begin())};
  for (int n = 1; n < sampled_columns; ++n) {
    columns.insert(static_cast<int>(std::fmod(n * std::numbers::phi, 1.0) * points));
  }
  return columns;
}

/// Rows at even steps of the running sum of `weights`.
std::set<int> rows_to_sample(const Samples& weights) {
  const double total = std::reduce(weights.begin(), weights.end());
  std::set<int> rows;
  double sum = 0;
  for (int row = 0, taken = 0; row < std::ssize(weights) && taken < sampled_rows; ++row) {
    sum += weights[row];
    for (; taken < sampled_rows && !(sum < total * (taken + 0.5) / sampled_rows); ++taken) {
      rows.insert(row);
    }
  }
  return rows;
}

/// Finer than the grid, so that harmonics beyond it show as they are, but of a bounded cost.
Axis finer_axis(const Axis& x) {
  const unsigned points = std::clamp(8U * x.points, 2048U, 1U << 17U);
  return {x.min, x.max, static_cast<int>(std::bit_ceil(points))};
}

/// A species' initial f, from its formula or its file.
class StartSampler {
 public:
  StartSampler(const Case& setup, int index, const InitialCondition& start)
      : x_(setup.x), species_(setup.species[index]) {
    if (species_.initial_file) {
      read_ = start.f[index];
    } else {
      on_grid_.emplace(species_.initial, x_);
      on_finer_axis_.emplace(species_.initial, finer_axis(x_));
      suspects_ = constants_in(species_.initial);
    }
  }

  Samples column(int column) {
    Samples f(species_.v.points);
    if (read_) read_({{column, column + 1}, {0, species_.v.points}}, f);
    for (int row = 0; on_grid_ && row < species_.v.points; ++row) {
      f[row] = value(column, species_.v.centre(row));
    }
    return f;
  }

  Samples row(int row) {
    Samples f(read_ ? x_.points : finer_axis(x_).points);
    if (read_) read_({{0, x_.points}, {row, row + 1}}, f);
    if (on_finer_axis_) on_finer_axis_->evaluate(species_.v.centre(row), 0, f);
    return f;
  }

  std::vector<Feature> features(int column, const Samples& on_grid) {
    if (read_) return features_on_grid(on_grid, species_.v);
    return features_of([&](double v) { return value(column, v); }, species_.v, suspects_);
  }

 private:
  double value(int column, double v) {
    double f = 0;
    on_grid_.value().evaluate(v, column, {&f, 1});
    return f;
  }

  const Axis& x_;
  const Species& species_;
  ReadDistribution read_;
  std::optional<FormulaEvaluator> on_grid_;
  std::optional<FormulaEvaluator> on_finer_axis_;
  /// However cold a beam is, its velocity is most likely one of the formula's constants.
  Samples suspects_;
};

/// A trapping region tapers to nothing at its ends, so of the dips only the deepest counts.
std::optional<Feature> narrowest_of(const std::vector<Feature>& features, double least_particles,
                                    const Axis& v) {
  double deepest = 0;
  for (const Feature& feature : features) {
    if (feature.is_dip) deepest = std::max(deepest, feature.height);
  }
  const auto width_of = [&](const Feature& feature) {
    return feature.width.value_or(v.spacing() / 2);
  };
  std::optional<Feature> narrowest;
  for (const Feature& feature : features) {
    const double particles = std::sqrt(2 * std::numbers::pi) * feature.height * width_of(feature);
    if (!feature.is_narrow || particles <= least_particles) continue;
    if (feature.is_dip && feature.height < deepest) continue;
    if (!narrowest || width_of(feature) < width_of(*narrowest)) narrowest = feature;
  }
  return narrowest;
}

SpeciesSurvey survey_species(const Case& setup, int index, const InitialCondition& start,
                             std::span<const double> density) {
  const Species& species = setup.species[index];
  if (species.initial_file && start.saved) return {.narrowest = {}, .harmonics = {1, 1, 1}};
  StartSampler sampler(setup, index, start);
  Samples lowest(species.v.points, INFINITY);
  Samples highest(species.v.points, -INFINITY);
  std::vector<Feature> features;
  double peak_density = 0;
  for (const int column : columns_to_sample(density)) {
    const Samples f = sampler.column(column);
    for (int row = 0; row < species.v.points; ++row) {
      lowest[row] = std::min(lowest[row], f[row]);
      highest[row] = std::max(highest[row], f[row]);
    }
    peak_density = std::max(peak_density, std::reduce(f.begin(), f.end()) * species.v.spacing());
    // The filaments of a run are as fine as its grid, and no fault of the case.
    if (start.source_of(index).has_evolved) continue;
    const std::vector<Feature> of_column = sampler.features(column, f);
    features.insert(features.end(), of_column.begin(), of_column.end());
  }

  SpeciesSurvey survey;
  const double least_share = species.initial_file ? least_share_in_array : least_share_in_formula;
  survey.narrowest = narrowest_of(features, least_share * peak_density, species.v);
  Samples& variation = lowest;
  std::ranges::transform(highest, lowest, variation.begin(), std::minus<>());
  const double largest_variation = largest_magnitude(variation);
  survey.is_nearly_uniform =
      largest_variation <= most_variation_if_uniform * largest_magnitude(highest);
  std::vector<Samples> rows;
  for (const int row : rows_to_sample(largest_variation > 0 ? variation : highest)) {
    rows.push_back(sampler.row(row));
  }
  if (!rows.empty()) survey.harmonics = harmonics_of(rows);
  return survey;
}

struct DriveSurvey {
  Harmonics harmonics;
  /// From the start until the drive is first seen to be on.
  double onset = 0;
};

DriveSurvey survey_drive(const Case& setup) {
  if (!setup.field.external) return {};
  const Axis x = finer_axis(setup.x);
  const int times = std::clamp((1 << 16) / x.points, 8, 32);
  const double interval = setup.time.duration() / (times - 1);
  FormulaEvaluator drive(*setup.field.external, x);
  std::vector profiles(times, Samples(x.points));
  Samples sizes;
  for (Samples& profile : profiles) {
    drive.evaluate(setup.time.start + interval * static_cast<double>(sizes.size()), 0, profile);
    sizes.push_back(largest_magnitude(profile));
  }
  const double largest = std::ranges::max(sizes);
  // A pulse that falls between the samples is taken for harmonic 1, from the start.
  if (largest == 0) return {{1, 1, 1}};
  const auto on = std::ranges::find_if(sizes, [=](double size) { return !(size < largest / 1e3); });
  return {harmonics_of(profiles), interval * static_cast<double>(on - sizes.begin())};
}

/// The ripple of harmonic m is back after length / (m dv), if the particles stream freely. Those of
/// a slab or a hole are trapped instead, and the breadth of its spectrum does not count.
Recurrence recurrence_of(const Case& setup, int index, const StartSurvey& survey,
                         double drive_onset) {
  const Species& species = setup.species[index];
  Recurrence first;
  const auto consider = [&](int harmonic, double onset) {
    const Recurrence next{harmonic, onset, setup.x.length() / (harmonic * species.v.spacing())};
    if (next.delay() < first.delay()) first = next;
  };
  const bool feels_self_field = setup.field.coupling * species.charge != 0;
  const bool is_driven = setup.field.external && species.charge != 0;
  for (int source = 0; source < std::ssize(survey.species); ++source) {
    if (source != index && !(feels_self_field && setup.species[source].charge != 0)) continue;
    const SpeciesSurvey& of = survey.species[source];
    consider(of.harmonics.highest_line, 0);
    if (of.is_nearly_uniform || !(feels_self_field || is_driven)) {
      consider(of.harmonics.half_width, 0);
    }
  }
  if (is_driven) consider(survey.drive.highest_line, drive_onset);
  return first;
}

}  // namespace

StartSurvey survey_start(const Case& setup, const InitialCondition& start,
                         SpeciesColumns densities) {
  StartSurvey survey;
  for (int index = 0; index < std::ssize(setup.species); ++index) {
    survey.species.push_back(survey_species(setup, index, start, densities[index]));
  }
  const DriveSurvey drive = survey_drive(setup);
  survey.drive = drive.harmonics;
  for (int index = 0; index < std::ssize(setup.species); ++index) {
    survey.recurrences.push_back(recurrence_of(setup, index, survey, drive.onset));
  }
  return survey;
}

}  // namespace vlasotile
