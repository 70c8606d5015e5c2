#include "run/placement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/threads.hpp"

namespace vlasotile {

std::string host_name() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return host.data();
}

std::string describe(const ProcessorSet& processors) {
  if (processors.none()) return "unknown";
  std::vector<std::string> runs;
  for (std::size_t first = 0; first < processors.size(); ++first) {
    if (!processors[first]) continue;
    std::size_t last = first;
    while (last + 1 < processors.size() && processors[last + 1]) ++last;
    runs.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
    first = last;
  }
  return fmt::format("{}", fmt::join(runs, ","));
}

std::vector<ProcessorSet> allowed_processors_of_team(int threads) {
  std::vector<ProcessorSet> of_threads(threads);
  parallel_for(threads, threads, [&](int, int thread) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) of_threads[thread][cpu] = CPU_ISSET(cpu, &allowed);
  });
  return of_threads;
}

double crowding_of(std::span<const ProcessorSet> of_threads) {
  double crowding = 0;
  for (const ProcessorSet& set : of_threads) {
    if (set.none()) continue;
    const ProcessorSet outside = ~set;
    const auto confined = std::ranges::count_if(
        of_threads, [&](const ProcessorSet& own) { return own.any() && (own & outside).none(); });
    crowding = std::max(crowding, static_cast<double>(confined) / static_cast<double>(set.count()));
  }
  return crowding;
}

double worst_crowding(std::span<const ProcessorSet> of_threads, const Communicator& ranks) {
  std::vector<ProcessorSet> on_node;
  for (const std::vector<ProcessorSet>& of_rank : ranks.node().gather(of_threads)) {
    on_node.insert(on_node.end(), of_rank.begin(), of_rank.end());
  }
  return ranks.max(crowding_of(on_node));
}

std::string crowding_warning(double crowding, std::string_view remedy) {
  return fmt::format("threads share a core ({:.2g} to each), which is slow; {}", crowding, remedy);
}

}  // namespace vlasotile
