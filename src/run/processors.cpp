#include "run/processors.hpp"

#include <omp.h>
#include <sys/stat.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "base/resource_limits.hpp"
#include "run/blank_variables.hpp"
#include "run/placement.hpp"

namespace vlasotile {
namespace {

/// The processors that this rank may use, each divided among the ranks that may use it.
double share_of_affinity(const Communicator& node) {
  const cpu_set_t allowed = allowed_processors();
  std::vector<double> users(CPU_SETSIZE);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) users[cpu] = CPU_ISSET(cpu, &allowed) ? 1 : 0;
  node.sum_in_place(users);
  // The mask is unknown on a machine with more processors than it can hold.
  if (CPU_COUNT(&allowed) == 0) return omp_get_num_procs();
  double share = 1e-9;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) share += 1 / users[cpu];
  }
  return share;
}

/// The quota of this rank's control group, divided among the ranks in that group.
double share_of_quota(const Communicator& node) {
  const std::optional<ProcessorQuota> quota = processor_quota();
  struct stat folder{};
  if (quota) ::stat(quota->group.c_str(), &folder);
  const int sharers =
      node.split(static_cast<int>(folder.st_ino % std::numeric_limits<int>::max())).size();
  // A quota below one processor counts as one, since no rank can have fewer threads.
  return quota ? std::max(1.0, quota->processors) / sharers
               : std::numeric_limits<double>::infinity();
}

double processor_share(const Communicator& ranks) {
  const Communicator node = ranks.node();
  const double by_affinity = share_of_affinity(node);
  return std::min(by_affinity, share_of_quota(node));
}

int thread_count(double points, int ranks, double processors_per_rank) {
  // With fewer points than this a thread costs more in barriers than it saves.
  constexpr double points_per_thread = 16384;
  int threads = omp_get_max_threads();
  if (!user_has_set_thread_count()) {
    const double useful = points / ranks / points_per_thread;
    threads = std::max(1, static_cast<int>(std::min(processors_per_rank, useful)));
  }
  return std::min(threads, omp_get_thread_limit());
}

}  // namespace

int planned_thread_count(double points, int planned_ranks, const Communicator& ranks) {
  const double processors = ranks.max(processor_share(ranks)) * ranks.size();
  return thread_count(points, planned_ranks, processors / planned_ranks);
}

bool choose_thread_count(double points, const Communicator& ranks, Console& console) {
  const double share = processor_share(ranks);
  omp_set_num_threads(thread_count(points, ranks.size(), share));
  const double crowding = ranks.max(omp_get_max_threads() / share);
  if (crowding <= 1) return true;
  console.warn(crowding_warning(crowding,
                                "use fewer ranks or a lower OMP_NUM_THREADS, or give each rank its "
                                "cores with \"mpirun --map-by slot:PE=<threads>\""));
  return false;
}

void fit_to_machine(Case& setup, RunSettings& settings, const Communicator& ranks,
                    Console& console) {
  settings.expects_own_processors = choose_thread_count(grid_points(setup), ranks, console);
}

}  // namespace vlasotile
