#pragma once

#include <optional>

namespace vlasotile::bench {

/// The emulated machine. Each member comes from the variable VLASOTILE_EMULATED_<ITS NAME>, and
/// docs/emulation.md says what it means.
struct Costs {
  int slowdown = 1;
  std::optional<int> machine_ranks;
  double seconds_per_point = 0;
  double seconds_per_copy = 0;
  double seconds_per_task = 0;
  double seconds_per_dependence = 0;
  double seconds_per_round = 0;
  double seconds_per_solve = 0;
};

/// What `read_costs` has found. All is free until then.
[[nodiscard]] const Costs& costs();
/// Throws InputError for a variable that is missing or bad.
void read_costs();
/// Takes this long on the slowed clock.
void spend(double seconds);

/// Whether the OpenMP runtime tells the emulator of each task, so that it can be charged for.
[[nodiscard]] bool can_charge_for_tasks();

}  // namespace vlasotile::bench
