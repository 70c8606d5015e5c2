#pragma once

#include <chrono>
#include <functional>
#include <string_view>
#include <vector>

#include "tests/solver/trial.hpp"
#include "tests/variants/gates.hpp"
#include "tests/variants/mpi_hooks.hpp"

namespace vlasotile::trial {

/// The case's kernels, with `before` called ahead of each advection of a box. One at a time.
[[nodiscard]] const Kernels& hooked_kernels(const Case& setup,
                                            std::function<void(const Advection&)> before);

/// A rank's share of the tiles of `run_watched`, as the tests run on two ranks.
inline constexpr int tiles = 24;

/// What one rank did in a run.
struct Watched {
  /// By their beginning.
  std::vector<Event> events;
  Plan plan;
  ByShare<double> seconds;

  [[nodiscard]] std::vector<Event> of(Activity activity) const;
  [[nodiscard]] std::vector<Event> of(Activity activity, StageIndex stage) const;
};

struct Watch {
  std::string_view variant;
  int threads = 2;
  int steps = 1;
  MpiHooks mpi = {};
  Overrides overrides = {};
  /// Called by a thread as it begins an activity, and as it ends one.
  std::function<void(const Event&, Gates&)> on_begin = {};
  std::function<void(const Event&, Gates&)> on_end = {};
  /// For the variants that exchange a stage ahead: a stage's messages are in before it starts.
  bool has_instant_network = false;
};

/// Collective. Traces steps of under a cell on 6 x 8 tiles, each of which has an interior.
[[nodiscard]] Watched run_watched(const Watch& watch,
                                  std::function<void(const Advection&)> before_advection = {});

/// Collective. Holds the receives back until `boxes` have been advected or `patience` runs out, and
/// returns how many were by then.
[[nodiscard]] int boxes_advected_while_held(Watch watch, int boxes,
                                            std::chrono::milliseconds patience);

}  // namespace vlasotile::trial
