#include "run/solver_advice.hpp"

#include <algorithm>

#include "grid/column_groups.hpp"
#include "physics/field_model.hpp"
#include "physics/methods.hpp"
#include "planning/choose_layout.hpp"
#include "planning/field_bound.hpp"
#include "planning/work_shares.hpp"
#include "variants/table.hpp"

namespace vlasotile {
namespace {

// In seconds, for a column or a point.
constexpr double fft_cost = 5e-9;
constexpr double gather_cost = 3e-9;
constexpr double spectral_passes_cost = 4e-9;
constexpr double local_passes_cost = 10e-9;
constexpr double split_point_cost = 1.2e-9;
constexpr double unsplit_point_cost = 5e-9;
/// Of a stage, for the local solver's further messages and barriers.
constexpr double local_fixed_cost = 5e-6;

constexpr double least_saving = 0.1;
/// On fewer, the FFTs cost next to nothing, and the local solver's error may matter.
constexpr int least_columns = 256;

/// The time of the first rank's work on columns, without the FFTs.
double passes_seconds(const Case& setup, int ranks, int threads) {
  const Layout layout = choose_layout(setup, ranks, threads);
  const int parts = shares_work_between_stages(variant_named(setup.parallel.variant))
                        ? work_shares(setup, layout, 0, threads).kicks
                        : 1;
  const ColumnGroups groups = ColumnGroups::along_x(layout, 0);
  if (setup.field.solver == FieldSolver::spectral) {
    return (spectral_passes_cost / parts + (groups.count() > 1 ? gather_cost : 0)) * setup.x.points;
  }
  const auto widest = static_cast<int>(
      std::ranges::max_element(groups.columns, {}, &Interval::size) - groups.columns.begin());
  const auto reaches = FieldBound(setup, outline_of_step(setup).stages).reaches(layout.tiling);
  const ColumnWindow window =
      ColumnWindow::around(groups, widest, column_offsets(layout, reaches, 0));
  // Two parts have all cells around the own columns, which take about half of the passes.
  const double around = window.cells.size() - window.own.size();
  return local_fixed_cost + local_passes_cost * (1.0 * window.own.size() / parts + around / 2);
}

double estimated_fft_seconds(int points) {
  // FFTW turns a large prime factor into a convolution.
  constexpr int largest_quick_factor = 100;
  constexpr double convolution_slowdown = 8;
  return fft_cost * points *
         (largest_prime_factor(points) > largest_quick_factor ? convolution_slowdown : 1);
}

}  // namespace

std::optional<double> saving_by_local_solver(const Case& setup, int ranks, int threads,
                                             std::optional<StageSeconds> measured) {
  if (setup.field.solver == FieldSolver::local || setup.boltzmann || setup.x.points < least_columns)
    return std::nullopt;
  const double passes = passes_seconds(setup, ranks, threads);
  const double ffts = measured ? measured->ffts : estimated_fft_seconds(setup.x.points);
  const double point_cost = outline_of_step(setup).stages.front().predicts_field()
                                ? unsplit_point_cost
                                : split_point_cost;
  const double tiles = point_cost * grid_points(setup) / ranks / threads;
  // On a quicker machine the estimate of the passes may exceed what was measured of the whole.
  const double whole = measured ? std::max(measured->whole, ffts + passes) : ffts + passes + tiles;

  Case local = setup;
  local.field.solver = FieldSolver::local;
  const double saving = (ffts + passes - passes_seconds(local, ranks, threads)) / whole;
  return saving >= least_saving ? std::optional(saving) : std::nullopt;
}

}  // namespace vlasotile
