#include "selftest/small_runs.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>

#include "base/threads.hpp"
#include "kernels/dispatch.hpp"
#include "reference/reference_solver.hpp"
#include "solver/tiled_solver.hpp"
#include "variants/table.hpp"

namespace vlasotile::self_test {
namespace {

constexpr std::string_view sample_text = R"toml(
[constants]
k = 0.5
alpha = 0.3
[space]
range = [0, "2*pi/k"]
points = {}
[species.electrons]
charge = -1
v_range = [-8, 8]
v_points = {}
initial = "(1 + alpha*cos(k*x)) * maxwellian(v, 0, 1)"
[time]
dt = 0.1
steps = 4
[parallel]
tile = [{}, {}]
)toml";

RunResult run_to_end(Stepper& stepper, const Case& setup) {
  RunResult result;
  stepper.advance_to(setup.time.steps, [&](Step, const Diagnostics* row) {
    if (row == nullptr) return;
    result.rows.push_back(*row);
    for_each_value(setup, *row, [&](double value) { result.numbers.push_back(value); });
  });
  result.checksum = stepper.checksum();
  for (const LocalDistribution& local : stepper.snapshot().f) {
    OwnedValues& owned = result.f.emplace_back();
    owned.box = local.box;
    owned.values.resize(local.box.points());
    if (!local.box.empty()) local.read(local.box, owned.values);
  }
  return result;
}

}  // namespace

Case sample_case(int workers, const Overrides& overrides) {
  // Wide enough for whole AVX-512 vectors and a remainder in a tile's interior.
  constexpr int tile_width = 27;
  constexpr int tile_height = 19;
  // Every rank runs the reference solver on the whole grid, which bounds its size.
  constexpr int most_tiles_per_axis = 20;
  const int tiles_per_axis =
      std::clamp(static_cast<int>(std::ceil(std::sqrt(2.0 * workers))), 3, most_tiles_per_axis);
  const std::string text = fmt::format(sample_text, tiles_per_axis * tile_width - 8,
                                       tiles_per_axis * tile_height - 4, tile_width, tile_height);
  return parse_case(text, "self-test", overrides, variant_presets());
}

RunResult run_tiled(const Case& setup, Simd level, const Communicator& ranks) {
  TiledSolver solver(setup, ranks, variant_named(setup.parallel.variant).schedule,
                     kernels_for(level));
  return run_to_end(solver, setup);
}

RunResult run_on_one_thread(const Case& setup, Simd level) {
  const SavedThreadCount saved;
  omp_set_num_threads(1);
  return run_tiled(setup, level, Communicator::self());
}

RunResult run_reference(const Case& setup) {
  return run_to_end(*make_reference_solver(setup), setup);
}

}  // namespace vlasotile::self_test
