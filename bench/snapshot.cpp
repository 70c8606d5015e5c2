// Times a snapshot of 4096^2 points beside a plain synced write of as many bytes, in turn.
//
//   snapshot FOLDER    on the disk to measure; it must not exist, and is removed again
#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "comm/session.hpp"
#include "io/file.hpp"
#include "io/hdf5_read.hpp"
#include "io/result_files.hpp"
#include "io/snapshot_file.hpp"
#include "kernels/dispatch.hpp"
#include "solver/tiled_solver.hpp"
#include "variants/table.hpp"

namespace vlasotile::bench {
namespace {

namespace fs = std::filesystem;

constexpr int rounds = 15;
constexpr const char* wave = R"toml(
  space = {range = [0, "4*pi"], points = 4096}
  species.e = {v_range = [-8, 8], v_points = 4096, initial = "(1 + cos(x/2)/2)*maxwellian(v, 0, 1)"}
  time = {dt = 0.1, steps = 1000}
)toml";

template <typename Work>
double seconds_of(const Communicator& ranks, Work work) {
  ranks.barrier();
  const double start = omp_get_wtime();
  work();
  return ranks.max(omp_get_wtime() - start);
}

/// The f of a snapshot, which must hold the particles of the case.
std::vector<double> read_back(const fs::path& folder, const Case& setup, Step step) {
  const Species& species = setup.species.front();
  const hdf5::Handle file = hdf5::open_for_reading(snapshot_files.path(folder, step));
  std::vector<double> f =
      hdf5::read_all(hdf5::open_dataset(file, distribution_path(step, species)));
  const double density = std::reduce(f.begin(), f.end()) * species.v.spacing() / setup.x.points;
  if (std::abs(density - 1) < 1e-9) return f;
  throw RunError("the snapshot is wrong");
}

void print_spread(std::string_view name, std::vector<double> values) {
  std::ranges::sort(values);
  fmt::print("{:<22} median {:.3f}, from {:.3f} to {:.3f}\n", name, values[values.size() / 2],
             values.front(), values.back());
}

void measure(const fs::path& folder, const Communicator& ranks) {
  const Case setup = parse_case(wave, "benchmark", {}, variant_presets());
  TiledSolver solver(setup, ranks, variant_named(setup.parallel.variant).schedule,
                     kernels_for(agreed_simd_level(Simd::automatic, ranks)));
  std::vector<double> snapshot;
  std::vector<double> plain;
  std::vector<double> ratio;
  for (Step step = 1; step <= rounds; ++step) {
    // After a step a kick is owed, and applying it is part of the snapshot's cost.
    solver.advance_to(step, [](Step, const Diagnostics*) {});
    snapshot.push_back(
        seconds_of(ranks, [&] { write_snapshot(folder, setup, solver.snapshot(), ranks); }));
    std::vector<double> f;
    ranks.on_root([&] { f = read_back(folder, setup, step); });
    const auto write_plainly = [&] {
      File file(folder / "plain", File::Mode::create);
      file.write_at(0, std::as_bytes(std::span(f)));
      file.sync();
    };
    const auto remove = [&](const fs::path& path) {
      ranks.on_root([&] {
        remove_file(path);
        write_file_atomically(folder / "settled", "");
      });
    };
    // Each write follows the removal of the other's file, and a sync.
    remove(snapshot_files.path(folder, step));
    plain.push_back(seconds_of(ranks, [&] { ranks.on_root(write_plainly); }));
    remove(folder / "plain");
    ratio.push_back(snapshot.back() / plain.back());
  }
  if (!ranks.is_root()) return;
  print_spread("snapshot, seconds", snapshot);
  print_spread("plain write, seconds", plain);
  print_spread("snapshot / plain", ratio);
  fs::remove_all(folder);
}

}  // namespace
}  // namespace vlasotile::bench

int main(int argc, char** argv) {
  using namespace vlasotile;
  const MpiSession session(ThreadLevel::funneled);
  const Communicator ranks = Communicator::world();
  try {
    ranks.on_root([&] {
      if (argc == 2 && std::filesystem::create_directory(argv[1])) return;
      throw InputError("the one argument is a folder that does not exist yet");
    });
    bench::measure(argv[1], ranks);
  } catch (const std::exception& error) {
    if (ranks.is_root()) fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
