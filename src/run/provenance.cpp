#include "run/provenance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <fstream>

#include "io/hdf5.hpp"
#include "kernels/dispatch.hpp"
#include "run/placement.hpp"
#include "variants/requirements.hpp"

namespace vlasotile {
namespace {

std::string present_date() {
  const std::time_t now = std::time(nullptr);
  std::tm in_utc{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &in_utc))};
}

/// A virtual machine often hides the model's name, so its numbers follow.
std::string cpu_model() {
  std::map<std::string, std::string> first_cpu;
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    first_cpu[line.substr(0, line.find_last_not_of(" \t:", colon) + 1)] = line.substr(colon + 2);
  }
  utsname system{};
  uname(&system);
  std::vector<std::string> parts{first_cpu.contains("model name") ? first_cpu["model name"]
                                                                  : system.machine};
  for (const char* key : {"cpu", "cpu family", "model", "CPU implementer", "CPU part"}) {
    if (first_cpu.contains(key)) parts.push_back(fmt::format("{} {}", key, first_cpu[key]));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::map<std::string, std::string> steering_variables() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    for (const char* start :
         {"OMP_", "KMP_", "GOMP_", "VLASOTILE_EMULATED_", "VLASOTILE_NETWORK_"}) {
      if (text.starts_with(start))
        variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

}  // namespace

std::string_view version() { return VLASOTILE_VERSION; }

BuildInfo build_info() {
  std::vector<std::string_view> levels;
  for (const Simd level : available_simd_levels()) levels.push_back(name_of(level));
  const RuntimeSupport support = runtime_support();
  const bool has_priorities = support.max_task_priority > 0 && runtime_honours_priorities();
  return {
      {"vlasotile", std::string(version())},
      {"commit", std::string(commit())},
      {"compiler", VLASOTILE_COMPILER},
      {"flags", VLASOTILE_FLAGS},
      {"SIMD levels", fmt::format("{}", fmt::join(levels, ", "))},
      {"MPI", fmt::format("{}, {}", mpi_library_version(), name_of(support.thread_level))},
      {"OpenMP", fmt::format("{}, {} threads", openmp_runtime_name(), support.threads)},
      {"task priorities",
       has_priorities ? fmt::format("up to {}", support.max_task_priority) : "none"},
      {"HDF5", fmt::format("{}, parallel", hdf5::version())},
  };
}

Provenance gather_provenance(std::span<const ProcessorSet> of_threads, const Communicator& ranks) {
  const std::vector<std::string> hosts = ranks.gather(host_name());
  const std::vector<std::vector<ProcessorSet>> processors = ranks.gather(of_threads);
  if (!ranks.is_root()) return {};
  Provenance provenance{build_info(), present_date(), cpu_model(), steering_variables(), {}};
  for (int rank = 0; rank < ranks.size(); ++rank) {
    Provenance::Rank& own = provenance.ranks.emplace_back();
    own.host = hosts[rank];
    for (const ProcessorSet& set : processors[rank]) own.processors.push_back(describe(set));
  }
  return provenance;
}

}  // namespace vlasotile
