#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "model/snapshot.hpp"

namespace vlasotile {

/// What a solver keeps of a species' initial f for the whole run.
struct InitialMeasures {
  /// The largest |f|, which sets the usual scale of the exact sums.
  double largest_value = 0;
  double mean_density = 0;
};

/// All that a solver needs, besides its case and f, to go on with the same bits.
struct SavedState {
  Step step = 0;
  /// The time for which the stored f has still to be kicked.
  double kick_owed = 0;
  /// What the external field has done to the stored f.
  double external_work = 0;
  /// 0 from a solver that has no tiles.
  int tile_height = 0;
  std::vector<InitialMeasures> species;
};

/// The state as it is stored. It is valid until its stepper is next used.
struct Checkpoint {
  SavedState state;
  /// Per species.
  std::vector<LocalDistribution> f;
  std::uint64_t checksum = 0;
};

/// Copies a box of one species' f into a dense array. Any thread may call it. Throws InputError.
using ReadDistribution = std::function<void(const Box& box, std::span<double> values)>;

/// Where a solver begins; by default, at step 0 with the formulas of its case.
struct InitialCondition {
  std::optional<SavedState> saved;
  /// For each species or for none. One that is empty leaves its species to the formula.
  std::vector<ReadDistribution> f;

  [[nodiscard]] bool reads(int species) const { return !f.empty() && f[species]; }
};

}  // namespace vlasotile
