#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/timeline.hpp"
#include "case/case.hpp"
#include "run/provenance.hpp"

namespace vlasotile {

/// How a case runs on the tiled solver. A dry run can know all of it.
struct ParallelSummary {
  std::array<int, 2> tile{};
  Simd simd = Simd::baseline;
  /// The modes in effect; the reduction may differ from the case's.
  ParallelModes modes;
  /// The halo sends of the busiest rank.
  std::int64_t messages_per_step = 0;
  std::int64_t bytes_per_step = 0;
};

/// A phase's seconds per thread: the least, mean and largest over the ranks.
struct PhaseTimes {
  Phase phase = Phase::idle;
  double min = 0;
  double mean = 0;
  double max = 0;
};

/// The results and timings of a real run, which a dry run lacks.
struct Outcome {
  std::string status;
  /// Steps of this submission alone, without those before a restart.
  Step steps_taken = 0;
  double loop_seconds = 0;
  double output_seconds = 0;
  double total_seconds = 0;
  std::vector<std::string> warnings = {};
  std::uint64_t checksum = 0;
  std::vector<PhaseTimes> phases = {};
  /// They add up to 1. Empty for the reference solver, and if no step was taken.
  std::optional<ByShare<double>> shares = {};
  double setup_seconds = 0;
  /// The time of the part of the field solve that no threads share, on the quickest rank.
  double serial_solve_seconds = 0;
  /// The ranks' largest resident sizes, summed.
  std::uint64_t peak_memory_bytes = 0;
  /// The ghost copies within a rank, summed over the ranks, as a mean over the steps taken.
  std::optional<std::uint64_t> copied_bytes_per_step = {};
  /// On the root rank.
  Provenance provenance = {};
};

/// The content of summary.json.
struct Summary {
  Step steps = 0;
  int ranks = 1;
  int threads = 1;
  /// Empty for the reference solver.
  std::optional<ParallelSummary> parallel;
  /// Empty for a dry run.
  std::optional<Outcome> outcome;
  /// Further figures, by key.
  std::vector<std::pair<std::string, double>> extras;
};

struct RunEnd {
  /// False if the run was stopped before its last step.
  bool finished = false;
  Step step = 0;
};

/// How a run ended, from the text of its summary.json. Empty if the run failed or was killed.
[[nodiscard]] std::optional<RunEnd> ending_in(const std::string& text);
[[nodiscard]] std::string to_json(const Summary& summary, const Case& setup);

/// Grid points times steps taken, over the loop's seconds; 0 if no step was taken.
[[nodiscard]] double updates_per_second(const Outcome& outcome, const Case& setup);

}  // namespace vlasotile
