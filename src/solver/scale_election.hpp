#pragma once

#include <span>
#include <vector>

#include "model/saved_state.hpp"
#include "solver/exact_sum_scales.hpp"

namespace vlasotile {

class Communicator;

/// Keeps the grids of the exact sums at the scale of f.
///
/// The right grids for a stage are a function of that stage's f alone, so they are the same on any
/// layout and after a restart. But they are known only once f has been summed. So a stage is summed
/// on the grids of before, the ranks vote on them within the reduction, and on the rare miss it is
/// summed again.
class ScaleElection {
 public:
  static constexpr int votes_per_species = 3;

  /// `setup` must outlive it.
  ScaleElection(const Case& setup, std::span<const InitialMeasures> measures);

  /// Per species. They stay where they are.
  [[nodiscard]] std::span<const ExactSumScales> grids() const { return grids_; }

  /// Notes the sizes that this rank has summed of a species, and casts its votes.
  void vote(int species, const SumSizes& summed, std::span<double> votes);
  /// Whether the sums of a level were made on the right grids, given all ranks' votes added up.
  [[nodiscard]] static bool were_right(SumLevel level, std::span<const double> votes);
  /// Collective. Changes to the grids that the last votes called for.
  void follow_votes(SumLevel level, const Communicator& ranks);

 private:
  struct Bounds {
    double largest_initial_value = 0;
    SumSizes in_use;
    /// For this rank's part of f.
    SumSizes wanted;
  };

  const Case& setup_;
  std::vector<Bounds> bounds_;
  std::vector<ExactSumScales> grids_;
};

}  // namespace vlasotile
