#include "run/run.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>

#include "api/case_contents.hpp"
#include "base/errors.hpp"
#include "base/floating_point_modes.hpp"
#include "base/threads.hpp"
#include "run/processors.hpp"

namespace vlasotile {
namespace {

void require_usable(MPI_Comm ranks) {
  int answer = 0;
  MPI_Initialized(&answer);
  if (answer == 0) {
    throw InputError(
        "MPI is not initialised; call MPI_Init_thread with MPI_THREAD_SERIALIZED before "
        "vlasotile::run");
  }
  MPI_Finalized(&answer);
  if (answer != 0) throw InputError("MPI is finalised; call vlasotile::run before MPI_Finalize");
  if (ranks == MPI_COMM_NULL) {
    throw InputError(
        "the communicator is MPI_COMM_NULL; call vlasotile::run only on the ranks that belong to "
        "one");
  }
  MPI_Comm_test_inter(ranks, &answer);
  if (answer != 0) {
    throw InputError(
        "vlasotile::run cannot use an intercommunicator; join its groups with MPI_Intercomm_merge");
  }
}

/// Collective. Ranks that disagreed would wait for each other for ever, or mix two cases.
void require_valid_call(const CaseFile& case_file, const RunSettings& settings,
                        const Communicator& ranks) {
  const std::string own = fmt::format("{}\n{}\n{}", static_cast<int>(settings.existing),
                                      settings.folder.string(), case_file.contents().source);
  const bool agrees = ranks.broadcast(own) == own;
  ranks.run_and_share_errors([&] {
    if (!agrees) {
      throw InputError(fmt::format(
          "ranks 0 and {} differ in their case, overrides, folder or if_results_exist; pass the "
          "same on all, or give each run its own communicator",
          ranks.rank()));
    }
    if (settings.folder.empty()) throw InputError("the folder's name is empty; give the run one");
    if (omp_get_level() > 0) {
      throw InputError(
          "vlasotile::run starts its own threads; call it outside any OpenMP parallel region");
    }
  });
}

ExistingResults translated(IfResultsExist choice) {
  if (choice == IfResultsExist::overwrite) return ExistingResults::overwrite;
  return choice == IfResultsExist::restart ? ExistingResults::restart : ExistingResults::refuse;
}

/// Whatever the caller's function throws becomes a RunError, which the ranks can share.
template <typename Call>
auto call_back(std::string_view name, const Call& call) {
  try {
    return call();
  } catch (const std::exception& error) {
    throw RunError(fmt::format("{} failed: {}", name, error.what()));
  } catch (...) {
    throw RunError(fmt::format("{} threw something that is not a std::exception", name));
  }
}

/// Adapts the caller's `wants_stop` to RunSettings: once true it stays true, and it never throws.
class StopRequest {
 public:
  explicit StopRequest(const std::function<bool()>& ask) : ask_(ask) {}

  bool is_made() {
    error_.attempt([&] { made_ = made_ || (ask_ && call_back("wants_stop", ask_)); });
    return made_ || error_.occurred();
  }

  [[nodiscard]] const DeferredError& error() const { return error_; }

 private:
  const std::function<bool()>& ask_;
  std::atomic<bool> made_ = false;
  DeferredError error_;
};

}  // namespace

RunResult run(const CaseFile& case_file, MPI_Comm ranks, const std::filesystem::path& folder,
              const RunOptions& options) {
  require_usable(ranks);
  const DefaultFloatingPoint mode;
  const Communicator own_ranks(ranks);
  StopRequest stop(options.wants_stop);
  RunSettings settings;
  settings.folder = folder;
  settings.existing = translated(options.if_results_exist);
  settings.wants_stop = [&] { return stop.is_made(); };
  if (options.observer) {
    settings.observer = [&](const Diagnostics& values) {
      const DiagnosticsRow row = CaseFile::Contents::row_of(case_file, values);
      call_back("the observer", [&] { options.observer(row); });
    };
  }
  require_valid_call(case_file, settings, own_ranks);

  const Case& setup = case_file.contents().setup;
  Console console(own_ranks.is_root(), !options.show_progress);
  // The run takes as many threads as the vlasotile program would, but no more than the caller has.
  const SavedThreadCount callers;
  settings.expects_own_processors = choose_thread_count(grid_points(setup), own_ranks, console);
  omp_set_num_threads(std::min(callers.threads(), omp_get_max_threads()));
  const RunEnd end = run_case(setup, settings, own_ranks, console);
  own_ranks.run_and_share_errors([&] { stop.error().rethrow_if_any(); });
  return {end.finished, end.step, setup.time.at(end.step)};
}

}  // namespace vlasotile
