#pragma once

#include <vector>

#include "halo/tile_store.hpp"
#include "stepper/states.hpp"

namespace vlasotile {

/// Puts the starting f into one buffer of every tile, and first touches the other buffer from the
/// same thread. Returns each species' largest |f| on this rank. Throws InputError if a value is not
/// finite.
std::vector<double> fill_initial_state(const Case& setup, const InitialCondition& start,
                                       const TileStore& tiles, int buffer, int threads);

/// Each species' integrals of f, v f and v^2 f down the columns.
struct InitialMoments {
  std::vector<std::vector<double>> density;
  std::vector<std::vector<double>> flux;
  std::vector<std::vector<double>> second;
  std::vector<SpeciesHealth> health = {};

  /// As if a species' f had been multiplied by a positive `factor`.
  void scale(int species, double factor);
  /// The same as `SpeciesMoments`, without the norms. Valid while this object lives.
  [[nodiscard]] std::vector<SpeciesMoments> view(const Axis& x) const;
  [[nodiscard]] std::vector<InitialMeasures> measures() const;
};

/// Sums the starting f a band of rows at a time, without allocating a grid. Throws InputError if a
/// value is not finite.
[[nodiscard]] InitialMoments stream_initial_moments(const Case& setup,
                                                    const InitialCondition& start, int threads);

}  // namespace vlasotile
