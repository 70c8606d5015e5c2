#pragma once

#include <vector>

#include "moments/moment_sums.hpp"
#include "stepper/states.hpp"

namespace vlasotile {

/// One rank's part of f, in the two buffers of its tiles, together with the sums of f.
class TiledDistribution {
 public:
  /// Collective. Puts the initial f into `buffer`, and sums the `wanted` moments. The arguments
  /// but `start` must outlive it. Throws on every rank.
  TiledDistribution(const Case& setup, const InitialCondition& start, const Layout& layout,
                    int buffer, MomentSet wanted, const Resources& resources);

  [[nodiscard]] const TileStore& tiles() const { return tiles_; }
  [[nodiscard]] MomentSums& sums() { return sums_; }
  /// Per species.
  [[nodiscard]] const std::vector<InitialMeasures>& measures() const { return measures_; }
  [[nodiscard]] std::vector<LocalDistribution> local_parts(int buffer) const;
  /// Collective.
  [[nodiscard]] std::vector<SpeciesHealth> health() const;
  /// Collective.
  [[nodiscard]] std::uint64_t checksum(int buffer) const;

 private:
  const Case& setup_;
  const Resources& resources_;
  TileStore tiles_;
  MomentSums sums_;
  std::vector<InitialMeasures> measures_;
};

}  // namespace vlasotile
