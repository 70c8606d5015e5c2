#pragma once

#include <span>
#include <vector>

#include "moments/exact_sum_scales.hpp"

namespace vlasotile {

class Communicator;

/// Lets the ranks agree on scales for the exact sums that suit the present size of f.
///
/// The right scales for a stage are a function of that stage's f alone, so they are the same on any
/// layout and after a restart. But they are known only once f has been summed. So a stage is summed
/// on the previous scales, the ranks vote on those within the reduction, and on the rare miss the
/// stage is summed again.
class ScaleElection {
 public:
  static constexpr int votes_per_species = 3;

  /// `axes` must outlive it. The largest initial |f| of each species sets its first scales.
  ScaleElection(const PhaseSpace& axes, std::span<const double> largest_initial_values);

  /// Per species. The span stays valid when the scales change.
  [[nodiscard]] std::span<const ExactSumScales> scales() const { return scales_; }

  /// Casts this rank's votes for a species, from the sizes that it has summed.
  void vote(int species, const SumSizes& summed, std::span<double> votes);
  /// Whether the `summed` moments had the right scales, given all ranks' votes added up.
  [[nodiscard]] static bool were_right(MomentSet summed, std::span<const double> votes);
  /// Collective. Changes to the scales that the last votes called for.
  void follow_votes(MomentSet summed, const Communicator& ranks);

 private:
  struct Bounds {
    double largest_initial_value = 0;
    SumSizes in_use;
    /// For this rank's part of f.
    SumSizes wanted;
  };

  const PhaseSpace& axes_;
  std::vector<Bounds> bounds_;
  std::vector<ExactSumScales> scales_;
};

}  // namespace vlasotile
