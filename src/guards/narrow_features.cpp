#include "guards/narrow_features.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace vlasotile {
namespace {

using Function = std::function<double(double)>;

/// A feature's height is measured within this many cells.
constexpr int reach_cells = 4;
/// The most that are measured in one column, which bounds the time for a rough f.
constexpr std::size_t most_features = 256;

/// The feature whose top is `top`, given the values n = 1 .. reach_cells cells to its left and
/// right. It is narrow if on both sides the first cell takes more of the fall than it does of the
/// narrowest Maxwellian that is resolved. That share, 0.59, is above a cusp's 1/2.
std::optional<Feature> feature_at(double position, double top, bool is_dip, double spacing,
                                  const std::function<double(int)>& beside) {
  const double narrow_share = -std::expm1(-0.5 / std::pow(least_cells_per_thermal_speed, 2));
  const double sign = is_dip ? -1 : 1;
  Feature feature{position, INFINITY, is_dip, true};
  for (const int side : {-1, 1}) {
    const double first_fall = sign * (top - beside(side));
    double fall = first_fall;
    for (int cells = 2; cells <= reach_cells; ++cells) {
      fall = std::max(fall, sign * (top - beside(side * cells)));
    }
    if (!(first_fall > 1e-12 * std::abs(top))) return std::nullopt;
    feature.height = std::min(feature.height, fall);
    feature.is_narrow &= first_fall > narrow_share * fall;
  }
  // The logarithm of a Maxwellian is a parabola.
  const double curvature = std::log(top / beside(-1) * top / beside(1));
  if (!feature.is_narrow && !is_dip && std::isnormal(curvature) && curvature > 0) {
    feature.width = spacing / std::sqrt(curvature);
  }
  return feature;
}

/// Climbs from `position` to the nearby maximum of `f`, with steps that start at `step`.
double top_near(const Function& f, double position, double step) {
  constexpr int halvings = 24;
  double highest = f(position);
  for (int n = 0; n < halvings; ++n) {
    step /= 2;
    for (const double trial : {position - step, position + step}) {
      if (const double value = f(trial); value > highest) {
        highest = value;
        position = trial;
      }
    }
  }
  return position;
}

/// The thermal speed of a Maxwellian that falls by half of `height` as far from its top as `f`.
double width_at(const Function& f, double position, double height, double spacing) {
  const double half_level = f(position) - height / 2;
  const auto half_width = [&](double limit) {
    double outer = limit * 0x1p-30;
    while (outer != limit && f(position + outer) > half_level) outer *= 2;
    double inner = outer / 2;
    for (int n = 0; n < 12; ++n) {
      const double middle = (inner + outer) / 2;
      (f(position + middle) > half_level ? inner : outer) = middle;
    }
    return std::abs(outer);
  };
  return (half_width(-spacing) + half_width(spacing)) / 2 / std::sqrt(2 * std::numbers::ln2);
}

}  // namespace

std::vector<Feature> features_on_grid(std::span<const double> f, const Axis& v) {
  std::vector<Feature> features;
  for (int row = 1; row + 1 < v.points; ++row) {
    const bool is_dip = f[row] < f[row - 1];
    if (f[row] == f[row - 1] || (is_dip ? f[row + 1] < f[row] : f[row + 1] > f[row])) continue;
    // The true top lies between this cell and its nearer neighbour, which is therefore skipped.
    const int skipped = std::abs(f[row + 1] - f[row]) < std::abs(f[row - 1] - f[row]) ? 1 : -1;
    const auto beside = [&](int cells) {
      return f[std::clamp(row + cells + (cells * skipped > 0 ? skipped : 0), 0, v.points - 1)];
    };
    if (const auto feature = feature_at(v.centre(row), f[row], is_dip, v.spacing(), beside)) {
      features.push_back(*feature);
    }
  }
  return features;
}

FineScan scan_finely(const Function& f, const Axis& grid, std::span<const double> suspects) {
  const Axis fine{grid.min, grid.max,
                  std::max(grid.points, std::clamp(8 * grid.points, 1024, 16384))};
  std::vector<Feature> features;
  const auto examine = [&](double start, bool is_dip) {
    const Function upright = [&](double position) { return is_dip ? -f(position) : f(position); };
    const double position = top_near(upright, start, fine.spacing());
    // A wave of about one cell is as high again at the next, so look within the first cell too.
    const auto beside = [&](int cells) {
      double lowest = upright(position + cells * grid.spacing());
      for (const double part : {0.29, 0.53, 0.71}) {
        if (std::abs(cells) == 1) {
          lowest = std::min(lowest, upright(position + part * cells * grid.spacing()));
        }
      }
      return is_dip ? -lowest : lowest;
    };
    std::optional<Feature> feature =
        feature_at(position, f(position), is_dip, grid.spacing(), beside);
    if (!feature || !std::isfinite(feature->height)) return;
    if (feature->is_narrow) {
      feature->width = width_at(upright, position, feature->height, grid.spacing());
    }
    features.push_back(*feature);
  };
  // A rise and fall within rounding, as on a plateau, is no extremum.
  std::size_t examined = 0;
  const auto examine_if_extreme = [&](double position, double before, double value, double after) {
    const bool is_peak = value > before && value >= after;
    const bool is_dip = value < before && value <= after;
    if (!(is_peak || is_dip) || std::abs(value - before) <= 1e-14 * std::abs(value)) return;
    if (++examined <= most_features) examine(position, is_dip);
  };

  for (const double position : suspects) {
    examine_if_extreme(position, f(position - fine.spacing()), f(position),
                       f(position + fine.spacing()));
  }
  double before = f(fine.centre(0));
  double value = f(fine.centre(1));
  double sum = before + value;
  for (int sample = 1; sample + 1 < fine.points; ++sample) {
    const double after = f(fine.centre(sample + 1));
    examine_if_extreme(fine.centre(sample), before, value, after);
    before = std::exchange(value, after);
    sum += after;
  }
  return {features, sum * fine.spacing()};
}

}  // namespace vlasotile
