// Google Benchmark program, on one core. Each benchmark checks its result, and its counter `points`
// is in updates a second.
//
//   grid/...     whole steps on 4096^2 points, beside a plain copy and a scalar loop
//   kernel/...   the advection alone, in cache, for each method, SIMD level and degree
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <omp.h>

#include <cmath>

#include "base/choices.hpp"
#include "bench/plain_copy.hpp"
#include "bench/scalar_unsplit.hpp"
#include "comm/session.hpp"
#include "kernels/dispatch.hpp"
#include "solver/tiled_solver.hpp"
#include "variants/table.hpp"

namespace vlasotile::bench {
namespace {

constexpr int grid_side = 4096;
constexpr double under_a_cell = 4e-4;

Case strong_landau(int columns, int rows, std::string_view method, double dt, int degree = 5) {
  const std::string text = fmt::format(R"toml(
    space = {{range = [0, "4*pi"], points = {}}}
    time = {{dt = {}, steps = 1e9}}
    scheme = {{method = "{}", degree = {}}}
    parallel = {{ghosts = "alias", variant = "blocking-forloop"}}
    output = {{diagnostics_every = "ends"}}
    [species.electrons]
    v_range = [-6, 6]
    v_points = {}
    v_boundary = "periodic"
    initial = "(1 + cos(x/2)/2) * maxwellian(v, 0, 1)"
  )toml",
                                       columns, dt, method, degree, rows);
  return parse_case(text, "benchmark", {}, variant_presets());
}

void report(benchmark::State& state, double points, bool is_right) {
  if (!is_right) state.SkipWithError("the result is wrong");
  state.counters["points"] = {points, benchmark::Counter::kIsIterationInvariantRate};
}

bool keeps_its_particles(TiledSolver& solver) {
  const std::vector<double> density = solver.snapshot().density.front();
  double sum = 0;
  for (const double value : density) sum += value;
  return std::abs(sum / static_cast<double>(density.size()) - 1) < 1e-2;
}

void take_step(TiledSolver& solver) {
  solver.advance_to(solver.step() + 1, [](Step, const Diagnostics*) {});
}

void copy(benchmark::State& state) {
  PlainCopy arrays(std::size_t{grid_side} * grid_side, 1);
  for ([[maybe_unused]] auto iteration : state) arrays.step();
  report(state, 1.0 * grid_side * grid_side, arrays.is_right());
}

void scalar_loop(benchmark::State& state, double dt) {
  const Case setup = strong_landau(grid_side, grid_side, "unsplit", dt);
  ScalarUnsplit loop(setup.x, setup.species[0].v, dt);
  for ([[maybe_unused]] auto iteration : state) loop.step();
  report(state, 1.0 * grid_side * grid_side, std::abs(loop.number_ratio() - 1) < 1e-2);
}

void whole_steps(benchmark::State& state, const char* method, double dt) {
  const Case setup = strong_landau(grid_side, grid_side, method, dt);
  const Communicator alone = Communicator::self();
  TiledSolver solver(setup, alone, variant_named(setup.parallel.variant).schedule,
                     kernels_for(available_simd_levels().front()));
  take_step(solver);
  for ([[maybe_unused]] auto iteration : state) take_step(solver);
  report(state, 1.0 * grid_side * grid_side, keeps_its_particles(solver));
}

void advection_alone(benchmark::State& state, const char* method, Simd level, int degree) {
  constexpr int columns = 512;
  constexpr int rows = 64;
  const Case setup = strong_landau(columns, rows, method, under_a_cell, degree);
  const Communicator alone = Communicator::self();
  TiledSolver solver(setup, alone, variant_named(setup.parallel.variant).schedule,
                     kernels_for(level));
  const auto seconds = [&] {
    return solver.timeline().phase_seconds(0)[static_cast<int>(Phase::advection)];
  };
  for ([[maybe_unused]] auto iteration : state) {
    const double before = seconds();
    take_step(solver);
    state.SetIterationTime(seconds() - before);
  }
  report(state, columns * rows, keeps_its_particles(solver));
}

void register_all() {
  const auto add = [](const std::string& name, auto... arguments) {
    return benchmark::RegisterBenchmark(name.c_str(), arguments...)->Unit(benchmark::kMillisecond);
  };
  add("grid/copy", copy)->UseRealTime();
  add("grid/strang/dt:0.1", whole_steps, "strang", 0.1)->UseRealTime();
  for (const double dt : {under_a_cell, 0.1}) {
    add(fmt::format("grid/unsplit/dt:{}", dt), whole_steps, "unsplit", dt)->UseRealTime();
    add(fmt::format("grid/scalar_unsplit/dt:{}", dt), scalar_loop, dt)->UseRealTime();
  }
  for (const char* method : {"strang", "unsplit"}) {
    for (const Simd level : available_simd_levels()) {
      for (const int degree : {3, 5, 7, 9}) {
        add(fmt::format("kernel/{}/{}/degree:{}", method, name_of(level), degree), advection_alone,
            method, level, degree)
            ->UseManualTime();
      }
    }
  }
}

}  // namespace
}  // namespace vlasotile::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  const vlasotile::MpiSession session(vlasotile::ThreadLevel::funneled);
  omp_set_num_threads(1);
  vlasotile::bench::register_all();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
