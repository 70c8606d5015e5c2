// Random variants, modes, tiles and thread counts under random delays. bench/soak runs many more,
// by setting VLASOTILE_SOAK_SEED and VLASOTILE_SOAK_RUNS.
#include <gtest/gtest.h>
#include <omp.h>

#include <cstdlib>
#include <random>
#include <thread>

#include "base/choices.hpp"
#include "tests/variants/watched_run.hpp"
#include "variants/table.hpp"

namespace vlasotile::trial {
namespace {

int setting(const char* variable, int fallback) {
  const char* text = std::getenv(variable);
  return text == nullptr ? fallback : std::stoi(text);
}

/// Every rank draws the same.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  int roll(std::size_t sides) { return static_cast<int>(engine_() % sides); }
  auto pick(const auto& choices) { return choices[roll(choices.size())]; }

  /// Half the time the variant's preset stays.
  template <typename Enum>
  void maybe_set(const std::string& key, Overrides& overrides) {
    if (roll(2) == 0) overrides.push_back(key + '=' + pick(spellings(Enum{})));
  }

 private:
  std::mt19937 engine_;
};

/// A stream for each thread, since a shared one would synchronise them and so hide races.
class Delays {
 public:
  Delays(unsigned seed, int threads) {
    for (int thread = 0; thread < threads; ++thread) dice_.emplace_back(seed * threads + thread);
  }

  void maybe_sleep() {
    Dice& dice = dice_[omp_get_thread_num()];
    if (dice.roll(16) == 0) std::this_thread::sleep_for(std::chrono::microseconds(dice.roll(400)));
  }

 private:
  std::vector<Dice> dice_;
};

TEST(Soak, RandomChoicesAndDelaysChangeNoBit) {
  const Communicator ranks = Communicator::world();
  const int seed = setting("VLASOTILE_SOAK_SEED", 2018);
  Dice dice(seed);
  for (int run = 0; run < setting("VLASOTILE_SOAK_RUNS", 12); ++run) {
    const std::string height = std::to_string(3 + dice.roll(22));
    const Overrides physics =
        dice.pick(run % 3 == 2 ? bounded_scenarios() : scenarios()).overrides +
        Overrides{"parallel.tile=[48," + height + "]"};
    const Variant variant = dice.pick(runnable_variants());
    Overrides way{"parallel.variant=" + std::string(variant.name),
                  "parallel.tile=[" + std::to_string(9 + dice.roll(42)) + ',' + height + ']',
                  "output.snapshot_every=" + std::to_string(dice.roll(5))};
    dice.maybe_set<Decomposition>("parallel.decomposition", way);
    dice.maybe_set<Ghosts>("parallel.ghosts", way);
    dice.maybe_set<Messages>("parallel.messages", way);
    dice.maybe_set<Reduction>("parallel.reduction", way);
    if (variant.options.chunk) way.push_back("parallel.chunk=" + std::to_string(1 + dice.roll(9)));
    if (variant.options.segments) dice.maybe_set<Segments>("parallel.segments", way);
    if (variant.options.priorities) dice.maybe_set<Priorities>("parallel.priorities", way);
    const int threads = team_size_for(variant, 1 + dice.roll(4));
    SCOPED_TRACE("seed " + std::to_string(seed) + ", run " + std::to_string(run) + ": " +
                 joined(physics + way) + "on threads: " + std::to_string(threads));

    const Case setup = small_case(physics + way);
    Delays delays(dice.roll(1 << 20) + ranks.rank(), threads);
    const Kernels* kernels =
        &hooked_kernels(setup, [&](const Advection&) { delays.maybe_sleep(); });
    Result result;
    {
      const HookedMpi hooked({.on_entry = [&] { delays.maybe_sleep(); }});
      result = run_tiled(setup, ranks, threads, kernels);
    }
    expect_serial_bits(result, physics, ranks);
  }
}

}  // namespace
}  // namespace vlasotile::trial
