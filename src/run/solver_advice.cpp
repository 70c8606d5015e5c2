#include "run/solver_advice.hpp"

#include <algorithm>

#include "grid/column_groups.hpp"
#include "physics/methods.hpp"
#include "planning/choose_layout.hpp"
#include "planning/work_shares.hpp"
#include "variants/table.hpp"

namespace vlasotile {
namespace {

// In nanoseconds, for a column or a point.
constexpr double fft_cost = 5;
constexpr double gather_cost = 3;
constexpr double spectral_passes_cost = 4;
constexpr double local_passes_cost = 10;
constexpr double split_point_cost = 1.2;
constexpr double unsplit_point_cost = 5;
/// Of a stage, for the local solver's further messages and barriers.
constexpr double local_fixed_cost = 5000;

constexpr double least_saving = 0.1;

/// The time of the passes over the columns that the first rank holds.
double passes_time(const Case& setup, int ranks, int threads) {
  const Layout layout = choose_layout(setup, ranks, threads);
  const int parts = shares_work_between_stages(variant_named(setup.parallel.variant))
                        ? work_shares(setup, layout, 0, threads).kicks
                        : 1;
  const ColumnGroups groups = ColumnGroups::along_x(layout, 0);
  if (setup.field.solver == FieldSolver::local) {
    const int widest = std::ranges::max(groups.columns, {}, &Interval::size).size();
    return local_fixed_cost + local_passes_cost * widest / parts;
  }
  return (spectral_passes_cost / parts + (groups.count() > 1 ? gather_cost : 0)) * setup.x.points;
}

}  // namespace

std::optional<double> saving_by_local_solver(const Case& setup, int ranks, int threads,
                                             std::optional<double> fft_share) {
  if (setup.field.solver == FieldSolver::local) return std::nullopt;
  Case local = setup;
  local.field.solver = FieldSolver::local;
  const double fft_time = fft_cost * setup.x.points;
  const double spectral_time = fft_time + passes_time(setup, ranks, threads);
  const double point_cost = outline_of_step(setup).stages.front().predicts_field()
                                ? unsplit_point_cost
                                : split_point_cost;
  const double stage_time = spectral_time + point_cost * grid_points(setup) / ranks / threads;
  // No measurement makes the spectral solver more than a whole step.
  const double share_of_nanosecond =
      fft_share ? std::min(*fft_share / fft_time, 1 / spectral_time) : 1 / stage_time;
  const double saving = (spectral_time - passes_time(local, ranks, threads)) * share_of_nanosecond;
  return saving >= least_saving ? std::optional(saving) : std::nullopt;
}

}  // namespace vlasotile
