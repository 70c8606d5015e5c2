#include "selftest/binding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/parallel_for.hpp"

namespace vlasotile::self_test {
namespace {

/// Such as "0-3,8".
std::string processors_of_this_thread() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return "unknown";
  std::vector<std::string> runs;
  for (int first = 0; first < CPU_SETSIZE; ++first) {
    if (!CPU_ISSET(first, &allowed)) continue;
    int last = first;
    while (last + 1 < CPU_SETSIZE && CPU_ISSET(last + 1, &allowed)) ++last;
    runs.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
    first = last;
  }
  return fmt::format("{}", fmt::join(runs, ","));
}

std::string line_of_rank(int rank) {
  const int threads = omp_get_max_threads();
  std::vector<std::string> places(threads);
  parallel_for(threads, threads,
               [&](int item, int) { places[item] = processors_of_this_thread(); });
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const std::string start = fmt::format("rank {} on {}: ", rank, host.data());
  if (threads == 1) return start + "1 thread on processors " + places.front();
  if (std::ranges::count(places, places.front()) == threads) {
    return start + fmt::format("{} threads share processors {}", threads, places.front());
  }
  return start + fmt::format("{} threads on processors {}", threads, fmt::join(places, " | "));
}

}  // namespace

std::string describe_binding(const Communicator& ranks) {
  constexpr std::size_t most_lines = 16;
  std::vector<std::string> lines = ranks.gather(line_of_rank(ranks.rank()));
  if (const std::size_t count = lines.size(); count > most_lines) {
    lines.resize(most_lines);
    lines.back() = fmt::format("and {} more ranks", count - most_lines + 1);
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace vlasotile::self_test
