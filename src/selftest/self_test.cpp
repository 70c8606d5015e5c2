#include "selftest/self_test.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <future>
#include <iostream>
#include <thread>

#include "base/errors.hpp"
#include "kernels/dispatch.hpp"
#include "run/placement.hpp"
#include "selftest/checks.hpp"
#include "solver/tiled_solver.hpp"
#include "variants/requirements.hpp"

namespace vlasotile {
namespace {

using self_test::Check;

constexpr std::string_view remedy =
    "do not trust this build's results here, and rebuild with a tested toolchain (docs/install.md)";

/// Ends the process unless it is destroyed in time: a miscompiled schedule may never return.
class Watchdog {
 public:
  Watchdog(const std::string& check, bool is_root)
      : thread_([check, is_root, done = done_.get_future()] {
          // The root goes first, so that its message is out before the launcher ends the job.
          const std::chrono::seconds timeout(is_root ? 300 : 310);
          if (done.wait_for(timeout) == std::future_status::ready) return;
          std::cerr << fmt::format(
              "error: the self-test hangs in \"{}\"; unless its threads outnumber the cores, {}\n",
              check, remedy);
          std::_Exit(EXIT_FAILURE);
        }) {}
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() {
    done_.set_value();
    thread_.join();
  }

 private:
  std::promise<void> done_;
  std::thread thread_;
};

std::string line_of_rank(int rank) {
  const int threads = omp_get_max_threads();
  std::vector<std::string> places;
  for (const ProcessorSet& set : allowed_processors_of_team(threads))
    places.push_back(describe(set));
  const std::string start = fmt::format("rank {} on {}: ", rank, host_name());
  if (threads == 1) return start + "1 thread on processors " + places.front();
  if (std::ranges::count(places, places.front()) == threads) {
    return start + fmt::format("{} threads share processors {}", threads, places.front());
  }
  return start + fmt::format("{} threads on processors {}", threads, fmt::join(places, " | "));
}

/// Collective. On the root, a line for each of the first ranks: its host, and the processors that
/// each of its threads may run on.
std::string describe_binding(const Communicator& ranks) {
  constexpr std::size_t most_lines = 16;
  std::vector<std::string> lines = ranks.gather(line_of_rank(ranks.rank()));
  if (const std::size_t count = lines.size(); count > most_lines) {
    lines.resize(most_lines);
    lines.back() = fmt::format("and {} more ranks", count - most_lines + 1);
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

/// The SIMD levels that every rank's processor supports.
std::vector<Simd> common_simd_levels(const Communicator& ranks) {
  const Simd widest = agreed_simd_level(Simd::automatic, ranks);
  std::vector<Simd> levels = available_simd_levels();
  std::erase_if(levels, [&](Simd level) { return level < widest; });
  return levels;
}

std::vector<Variant> usable_variants(const Communicator& ranks,
                                     const std::function<void(const std::string&)>& say) {
  const RuntimeSupport support = runtime_support();
  std::vector<Variant> usable;
  for (const Variant& variant : variants()) {
    try {
      ranks.run_and_share_errors([&] { require_support(variant, support); });
      usable.push_back(variant);
    } catch (const InputError& refusal) {
      say(fmt::format("left out  {}", refusal.what()));
    }
  }
  return usable;
}

}  // namespace

void run_self_test(const Communicator& ranks, const std::function<void(const std::string&)>& say) {
  say(describe_binding(ranks));
  const auto workers = static_cast<int>(ranks.sum(static_cast<double>(runtime_support().threads)));
  const std::vector<Simd> levels = common_simd_levels(ranks);
  const std::vector<Check> checks =
      self_test::list_checks(levels, usable_variants(ranks, say), workers, ranks);

  // Stops at the first failure: a miscompiled kernel may well crash in a later check.
  for (const Check& check : checks) {
    try {
      const Watchdog watchdog(check.name, ranks.is_root());
      check.run();
      say("ok        " + check.name);
    } catch (const std::runtime_error& error) {
      throw RunError(
          fmt::format("the self-test failed in \"{}\": {}; {}", check.name, error.what(), remedy));
    }
  }
  say(fmt::format("all {} checks passed", checks.size()));
}

}  // namespace vlasotile
