#pragma once

#include <chrono>
#include <filesystem>
#include <functional>

#include "case/case.hpp"
#include "comm/communicator.hpp"
#include "diagnostics/row.hpp"
#include "run/console.hpp"
#include "run/summary.hpp"

namespace vlasotile {

enum class ExistingResults : std::uint8_t { refuse, overwrite, restart };

struct RunSettings {
  std::filesystem::path folder;
  ExistingResults existing = ExistingResults::refuse;
  bool use_reference = false;
  /// The time from which `checkpoint.stop_after_minutes` and `total_seconds` count.
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  /// Optional. Polled on every rank about once a step, by any one thread, and must not throw. Once
  /// true on a rank, it must stay true; the run then stops, with a checkpoint if they are enabled.
  std::function<bool()> wants_stop;
  /// Optional. Called with each row of diagnostics, on the root rank and by any one thread. If it
  /// throws, the run fails.
  std::function<void(const Diagnostics&)> observer;
  /// Whether there is a processor for each thread. If so, the run warns if threads still share one.
  bool expects_own_processors = false;
  /// Optional, for bench/emulate.
  Timeline::Observer timeline_observer;
};

/// Runs a case and writes its results. Collective, and every rank throws the same error: an
/// InputError before anything is written, a RunError after.
RunEnd run_case(const Case& setup, const RunSettings& settings, const Communicator& ranks,
                Console& console);

}  // namespace vlasotile
