#include "tests/solver/trial.hpp"

#include <gtest/gtest.h>
#include <omp.h>

#include <algorithm>
#include <bit>
#include <map>

#include "case/load.hpp"
#include "diagnostics/row.hpp"
#include "variants/requirements.hpp"

namespace vlasotile::trial {
namespace {

#ifdef VLASOTILE_THREAD_SANITIZER
constexpr bool searches_for_races = true;
#else
constexpr bool searches_for_races = false;
#endif

const char* const small_case_text = R"toml(
[constants]
k = 0.5
alpha = 0.4
[space]
range = [0, "2*pi/k"]
points = 48
[species.electrons]
charge = -1
v_range = [-8, 8]
v_points = 40
initial = "(1 + alpha*cos(k*x) + alpha/3*sin(3*k*x)) * maxwellian(v, 0.3, 1)"
[time]
dt = 0.1
steps = 6
[parallel]
tile = [16, 8]
[output]
snapshot_every = 0
)toml";

std::vector<double> gather_f(const Snapshot& snapshot, const Case& setup,
                             const Communicator& ranks) {
  std::vector<double> whole;
  for (std::size_t species = 0; species < snapshot.f.size(); ++species) {
    const std::size_t start = whole.size();
    whole.resize(start + std::size_t{1} * setup.x.points * setup.species[species].v.points);
    const LocalDistribution& local = snapshot.f[species];
    if (local.box.empty()) continue;
    for (int row = local.box.v.lo; row < local.box.v.hi; ++row) {
      local.read({local.box.x, {row, row + 1}},
                 std::span(whole).subspan(start + row * setup.x.points + local.box.x.lo,
                                          local.box.x.size()));
    }
  }
  ranks.sum_in_place(whole);
  return whole;
}

bool same_bits(const std::vector<double>& a, const std::vector<double>& b) {
  const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  return std::ranges::equal(a, b, {}, bits, bits);
}

const Result& serial_result(const Overrides& physics) {
  static std::map<Overrides, Result> known;
  auto [place, is_new] = known.try_emplace(physics);
  if (is_new) {
    const Case setup = small_case(physics + Overrides{"parallel.variant=blocking-forloop"});
    place->second = run_tiled(setup, Communicator::self(), 1);
    // An f of zeros would have the same bits however it was computed.
    const Diagnostics& last = place->second.rows.back();
    const double entered = has_flows(setup) ? last.balance.species[0].net(&Amount::number) : 0;
    const bool conserves = setup.scheme.method != Method::unsplit;
    EXPECT_NEAR((last.species[0].number - entered) / setup.x.length(), 1, conserves ? 1e-9 : 1e-3);
  }
  return place->second;
}

std::vector<Scenario> under_both_solvers(std::vector<Scenario> scenarios) {
  const std::size_t spectral = scenarios.size();
  for (std::size_t index = 0; index < spectral; ++index) {
    Scenario local = scenarios[index];
    local.name += ", local";
    local.overrides.emplace_back("field.solver=local");
    scenarios.push_back(local);
  }
  return scenarios;
}

}  // namespace

Overrides operator+(Overrides first, const Overrides& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string joined(const Overrides& overrides) {
  std::string text;
  for (const std::string& one : overrides) text += one + ' ';
  return text;
}

Case small_case(const Overrides& overrides) {
  return parse_case(small_case_text, "small.toml", overrides, variant_presets());
}

const std::vector<Scenario>& scenarios() {
  static const Overrides unsplit{"scheme.method=unsplit"};
  static const Overrides small_step{"time.dt=0.02", "parallel.tile=[24,10]"};
  static const Overrides primes{"space.points=97", "species.electrons.v_points=101",
                                "parallel.tile=[40,13]", "scheme.degree=7"};
  // The fastest row moves 3.1 periods a step.
  static const Overrides long_step{"constants.k=10", "time.dt=0.25"};
  static const Overrides growing_drive{"field.external=t*t*(20 + cos(k*x))", "time.steps=12",
                                       "species.electrons.v_boundary=periodic"};
  static const Overrides ions{"species.ions.charge=1", "species.ions.mass=4",
                              "species.ions.v_range=[-4,4]", "species.ions.v_points=21",
                              "species.ions.initial=maxwellian(v, 0, 0.5)"};
  // Wide enough for the threads to share all work between stages, and the ranks to lie along x.
  static const Overrides wide{"space.points=1100", "species.electrons.v_points=24",
                              "parallel.tile=[90,12]", "time.steps=3",
                              "field.external=0.2*sin(k*x - t)"};
  static const std::vector<Scenario> all = under_both_solvers({
      {"under a cell a step", small_step},
      {"under a cell a step, unsplit", small_step + unsplit},
      {"prime sizes", primes},
      {"prime sizes, unsplit", primes + unsplit},
      {"periods a step", long_step},
      {"periods a step, unsplit", long_step + unsplit},
      {"two tiles", {"parallel.tile=[48,20]", "output.diagnostics_every=4"}},
      {"a growing field", growing_drive, true},
      {"a growing field, unsplit", growing_drive + unsplit, true},
      {"two species", ions},
      {"two species, driven, order4",
       ions + growing_drive + Overrides{"scheme.method=order4", "species.ions.v_boundary=periodic"},
       true},
      {"gravity with entropy, order6",
       {"scheme.method=order6", "field.coupling=-1", "output.entropy=true", "time.steps=2",
        "time.dt=0.3"}},
      {"wide", wide + ions},
      {"wide, unsplit", wide + unsplit + Overrides{"time.dt=0.01"}},
  });
  return all;
}

const std::vector<Scenario>& bounded_scenarios() {
  const auto at = [](const std::string& side, const Overrides& keys) {
    Overrides full;
    for (const std::string& key : keys) {
      full.push_back((key.starts_with("inflow") ? "species.electrons." : "wall.") + side + '.' +
                     key);
    }
    return full;
  };
  const std::string inflow = "inflow=(1 + 0.5*sin(3*t)) * maxwellian(v, 0, 1.5)";
  const Overrides ions{"species.ions.charge=1", "species.ions.mass=4",
                       "species.ions.v_range=[-4,4]", "species.ions.v_points=21",
                       "species.ions.initial=maxwellian(v, 0, 0.5)"};
  const Overrides background{"field.background=1 + 0.2*cos(x)"};
  const Overrides open = at("left", {"potential=0.3*sin(2*t)", inflow}) +
                         at("right", {"potential=0", "inflow=maxwellian(v, -1, 1)"}) + background;
  const Overrides mirrors = at("left", {"particles=reflect", "potential=0"}) +
                            at("right", {"particles=reflect", "field=0.1*t"}) + background;
  const Overrides half_box = at("left", {"particles=reflect", "field=0"}) +
                             at("right", {"potential=-0.5", inflow}) + background;
  const Overrides other_half = at("right", {"particles=reflect", "potential=1"}) +
                               at("left", {"floating=true", "charge=0.1", inflow}) + background;
  const Overrides separable{
      "species.electrons.source=(1 + cos(x - t)) * maxwellian(v, 1, 1) + 0.1*exp(-v^2 - x/9)",
      "species.electrons.sink_rate=0.5 + 0.4*sin(x + t)",
      "species.electrons.sink_target=(1 + x/20) * maxwellian(v, -0.5, 1)"};
  const Overrides entangled{"species.electrons.source=maxwellian(v, sin(x - t), 1)",
                            "species.electrons.sink_rate=x/10",
                            "species.electrons.sink_target=maxwellian(v, 0.3, 1 + x/20)"};
  // The "electrons" are then ions.
  const Overrides boltzmann{"species.electrons.charge=1", "boltzmann.temperature=0.7"};
  const Overrides local{"field.solver=local"};
  const Overrides small_step{"time.dt=0.02", "parallel.tile=[24,10]"};
  const Overrides primes{"space.points=97", "species.electrons.v_points=101",
                         "parallel.tile=[40,13]", "scheme.degree=7"};
  // The fastest row moves 3.1 boxes a step.
  const Overrides long_step{"constants.k=10", "time.dt=0.25"};
  const Overrides wide{"space.points=1100", "species.electrons.v_points=24",
                       "parallel.tile=[90,12]", "time.steps=3"};
  // These change the scale of the exact sums, of the flows alone and of f.
  const Overrides leaking{"field.external=8*t*(1 + cos(x))", "time.steps=12"};
  const Overrides flooded{"species.electrons.source=1e4 * t^6 * maxwellian(v, 0, 1)",
                          "field.coupling=1e-4", "time.steps=12"};
  static const std::vector<Scenario> all{
      {"open walls", open},
      {"open walls, under a cell a step", open + small_step + separable},
      {"open walls, prime sizes", open + primes + entangled},
      {"open walls, boxes a step", open + long_step},
      {"open walls, no self-field", open + ions + Overrides{"field.coupling=0"}},
      {"mirrors", mirrors + separable + ions},
      {"mirrors, order4", mirrors + Overrides{"scheme.method=order4", "time.steps=2"}},
      {"mirrors, boxes a step", mirrors + long_step + entangled},
      {"a half box, under a cell a step", half_box + small_step + entangled},
      {"a half box, prime sizes", half_box + primes + separable},
      {"a half box, boxes a step", half_box + long_step + separable},
      {"a half box that leaks", half_box + separable + leaking, true},
      {"a floating wall", other_half + ions + Overrides{"species.ions.right.particles=absorb"}},
      {"a floating wall, boxes a step", other_half + long_step + entangled},
      {"a flooded box", other_half + flooded},
      {"a sink and a source of one product each",
       open + ions +
           Overrides{"species.ions.sink_rate=x/5", "species.electrons.source=exp(-v^2 - x/5)",
                     "species.electrons.sink_rate=0.5", "species.electrons.sink_target=exp(-v^2)",
                     "output.diagnostics_every=2"}},
      {"periodic, with a source",
       separable + ions + Overrides{"output.diagnostics_every=4", "output.entropy=true"}},
      {"periodic, with a source, local", entangled + background + local + leaking, true},
      {"Boltzmann electrons", boltzmann + separable},
      {"linear Boltzmann electrons, local, order4",
       boltzmann + local + Overrides{"boltzmann.model=linear", "scheme.method=order4"}},
      {"Boltzmann electrons at open walls", boltzmann + open + Overrides{"boltzmann.mass=0.1"}},
      {"Boltzmann electrons at floating walls", boltzmann + at("left", {"floating=true", inflow}) +
                                                    at("right", {"floating=true"}) +
                                                    Overrides{"boltzmann.mass=0.01"} + separable},
      {"wide", half_box + separable + wide + ions}};
  return all;
}

const std::vector<Scenario>& collisional_scenarios() {
  const auto colliding = [](const std::string& species, const Overrides& keys) {
    Overrides full;
    for (const std::string& key : keys) full.push_back("species." + species + ".collisions." + key);
    return full;
  };
  const auto named = [](const std::vector<Scenario>& list, const std::string& name) {
    return std::ranges::find(list, name, &Scenario::name)->overrides;
  };
  const auto periodic = [&](const std::string& name) { return named(scenarios(), name); };
  const auto bounded = [&](const std::string& name) { return named(bounded_scenarios(), name); };
  const Overrides positive{"scheme.positive=true"};
  // It has steps in x and in v, so that the limiters act.
  const Overrides rough{
      "species.electrons.initial=(1 + (cos(k*x) > 0 ? 0.5 : -0.5)) * (abs(v - 0.3) < 2 ? 1/4 : 0)",
      "species.electrons.density=1", "species.electrons.v_range=[-12,12]",
      "species.electrons.v_points=60"};
  const Overrides weak = colliding("electrons", {"model=dougherty", "nu=0.01*n/T^1.5"});
  // From no sub-step to a dozen, with strides up to 4.
  const Overrides ladders =
      colliding("electrons", {"model=dougherty", "nu=max(0, (1 + t)*sin(k*x))^4"}) +
      Overrides{"species.electrons.v_points=230", "space.points=20", "parallel.tile=[12,50]"};
  const Overrides bgk = colliding("electrons", {"model=bgk", "nu=3*n*sqrt(T)"});
  const Overrides bath =
      colliding("electrons", {"nu=(2 + cos(k*x - t))/T", "velocity=0.3*sin(k*x + t)",
                              "temperature=0.8 + 0.2*cos(k*x)*sin(t)"}) +
      Overrides{"field.external=0.5*sin(k*x - t)"};
  const Overrides lenard_bernstein = bath + colliding("electrons", {"model=lenard-bernstein"});
  const Overrides krook = bath + colliding("electrons", {"model=krook"});
  const Overrides with_ions = colliding("electrons", {"with.ions=0.5 + 0.3*sin(k*x + t)"});
  const Overrides three =
      periodic("two species") + with_ions +
      Overrides{"species.neutrals.charge=0", "species.neutrals.mass=2",
                "species.neutrals.v_range=[-6,7]", "species.neutrals.v_points=37",
                "species.neutrals.initial=0.3*maxwellian(v, 1 + sin(k*x)/3, 0.6)"} +
      colliding("neutrals", {"with.ions=0.4", "with.electrons=1", "model=bgk", "nu=1"});
  // The halos must follow a frequency that grows.
  const Overrides growing = colliding("electrons", {"model=dougherty", "nu=40*t^4"}) +
                            Overrides{"time.steps=12", "species.electrons.v_range=[-10,10]"};
  const Overrides complete = colliding("electrons", {"model=dougherty", "nu=100*sin(k*x)^2"});
  static const std::vector<Scenario> all = [&] {
    std::vector<Scenario> list = under_both_solvers({
        {"positive", positive + rough},
        {"positive, a growing field", positive + periodic("a growing field"), true},
        {"weak Dougherty, under a cell a step", weak + periodic("under a cell a step")},
        {"ladders", ladders},
        {"positive ladders", positive + rough + ladders},
        {"a growing frequency", growing, true},
        {"complete relaxation", complete},
        {"a frequency whose tails underflow",
         colliding("electrons", {"model=dougherty", "nu=exp(-690 - 3*x)"})},
        {"a beam in one cell",
         periodic("two species") + with_ions +
             Overrides{"species.ions.initial=(2 + cos(k*x))*(abs(v - 0.76) < 0.1)"}},
        {"BGK, prime sizes", bgk + periodic("prime sizes")},
        {"Lenard-Bernstein, periods a step", lenard_bernstein + periodic("periods a step")},
        {"Krook, order4", krook + Overrides{"scheme.method=order4", "time.steps=3"}},
        {"positive Dougherty, order6",
         positive + weak + Overrides{"scheme.method=order6", "time.steps=2"}},
        {"three species", three + krook + Overrides{"output.diagnostics_every=4"}},
        {"wide, with collisions", periodic("wide") + with_ions + weak},
    });
    list.insert(
        list.end(),
        {{"positive, open walls", positive + bounded("open walls")},
         {"positive, with a row at rest",
          positive + bounded("open walls") +
              Overrides{
                  "species.electrons.v_points=32", "species.electrons.v_range=[-7.75,8.25]",
                  "species.electrons.initial=(1 + (x < 12.1)*(x > 11.8)) * maxwellian(v, 0, 1)",
                  "species.electrons.density=1", "field.coupling=0"}},
         {"positive, open walls, under a cell a step",
          positive + weak + bounded("open walls, under a cell a step")},
         {"positive, boxes a step", positive + bounded("a half box, boxes a step")},
         {"BGK in a half box", bgk + bounded("a half box, prime sizes")},
         {"a bath in a half box that leaks",
          lenard_bernstein + bounded("a half box that leaks") +
              Overrides{"field.external=8*t*(1 + cos(x))"},
          true},
         {"two species between mirrors", positive + with_ions + krook + bounded("mirrors")},
         {"collisions at a floating wall", with_ions + weak + bounded("a floating wall")},
         {"collisions with Boltzmann electrons",
          bgk + bounded("Boltzmann electrons at floating walls")}});
    return list;
  }();
  return all;
}

std::vector<Variant> runnable_variants() {
  std::vector<Variant> runnable(variants().begin(), variants().end());
  if (!runtime_support().detach_is_safe || runtime_support().detach_needs_team) {
    std::erase_if(runnable, [](const Variant& variant) { return variant.detaches_tasks; });
  }
  return runnable;
}

// In a team of one, libomp runs a task that waited for a detached one while it winds up that task's
// predecessor, and then tells Archer that the predecessor resumes. Archer has recycled its record
// by then, and marks it as started. It ignores the dependences of the next task to get the record,
// in any later team, and so false races are reported. A lone thread has no race to find.
int team_size_for(const Variant& variant, int threads) {
  return searches_for_races && variant.detaches_tasks ? std::max(threads, 2) : threads;
}

Result run_to_end(Stepper& stepper, const Case& setup, const Communicator& ranks) {
  Result result;
  const StepListener listener = [&](Step, const Diagnostics* row) {
    if (row == nullptr) return;
    result.rows.push_back(*row);
    result.values.push_back(values_of(setup, *row));
  };
  do {
    stepper.advance_to(setup.output.snapshots.next_after(stepper.step(), setup.time.steps),
                       listener);
    const Snapshot snapshot = stepper.snapshot();
    result.f = gather_f(snapshot, setup, ranks);
    result.along_x = snapshot.field;
    result.along_x.insert(result.along_x.end(), snapshot.potential.begin(),
                          snapshot.potential.end());
    for (const std::vector<double>& density : snapshot.density) {
      result.along_x.insert(result.along_x.end(), density.begin(), density.end());
    }
    result.along_x.insert(result.along_x.end(), snapshot.boltzmann_density.begin(),
                          snapshot.boltzmann_density.end());
  } while (stepper.step() < setup.time.steps);
  result.checksum = stepper.checksum();
  return result;
}

const Kernels& kernels_of(const Case& setup) {
  const Simd wanted = setup.parallel.simd;
  return kernels_for(wanted == Simd::automatic ? available_simd_levels().front() : wanted);
}

TiledSolver make_solver(const Case& setup, const Communicator& ranks, int threads,
                        const Kernels* kernels) {
  const Variant& variant = variant_named(setup.parallel.variant);
  omp_set_num_threads(team_size_for(variant, threads));
  return {setup, ranks, variant.schedule, kernels != nullptr ? *kernels : kernels_of(setup)};
}

Result run_tiled(const Case& setup, const Communicator& ranks, int threads,
                 const Kernels* kernels) {
  TiledSolver solver = make_solver(setup, ranks, threads, kernels);
  Result result = run_to_end(solver, setup, ranks);
  result.rebuilds = solver.advector().rebuilds();
  return result;
}

std::vector<double> values_of(const Case& setup, const Diagnostics& row) {
  std::vector<double> values{static_cast<double>(row.step)};
  for_each_value(setup, row, [&](double value) { values.push_back(value); });
  return values;
}

void expect_serial_bits(const Result& result, const Overrides& physics, const Communicator& ranks) {
  if (!ranks.is_root()) return;
  const Result& serial = serial_result(physics);
  EXPECT_EQ(result.checksum, serial.checksum);
  EXPECT_TRUE(same_bits(result.f, serial.f)) << "in the last snapshot";
  EXPECT_TRUE(same_bits(result.along_x, serial.along_x)) << "in its fields and densities";
  ASSERT_EQ(result.rows.size(), serial.rows.size());
  for (std::size_t row = 0; row < serial.rows.size(); ++row) {
    ASSERT_TRUE(same_bits(result.values[row], serial.values[row]))
        << "in row " << row << " of the diagnostics";
  }
}

}  // namespace vlasotile::trial
