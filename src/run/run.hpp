#pragma once

#include <chrono>
#include <filesystem>
#include <functional>

#include "case/case.hpp"
#include "comm/communicator.hpp"
#include "diagnostics/row.hpp"
#include "run/console.hpp"

namespace vlasotile {

enum class ExistingResults : std::uint8_t { refuse, overwrite, restart };

struct RunSettings {
  std::filesystem::path folder;
  ExistingResults existing = ExistingResults::refuse;
  bool use_reference = false;
  /// What `checkpoint.stop_after_minutes` counts from.
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  /// If given, it is asked on every rank about once a step, by any one thread, and must not throw.
  /// Once it is true on some rank, it must stay so; the run then stops, with a checkpoint if those
  /// are enabled.
  std::function<bool()> wants_stop;
  /// If given, it is told of each row of diagnostics, on the root rank and by any one thread. If it
  /// throws, the run fails.
  std::function<void(const Diagnostics&)> observer;
};

struct RunEnd {
  /// Otherwise it was stopped.
  bool finished = false;
  Step step = 0;
};

/// Runs a case and writes its results. Collective, and every rank throws the same error: an
/// InputError before anything is written, a RunError after.
RunEnd run_case(const Case& setup, const RunSettings& settings, const Communicator& ranks,
                Console& console);

}  // namespace vlasotile
