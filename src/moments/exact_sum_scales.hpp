#pragma once

#include <span>
#include <vector>

#include "grid/axis.hpp"
#include "kernels/kernels.hpp"

namespace vlasotile {

/// The scale of each of a species' exact sums.
struct ExactSumScales {
  /// For the sums down a column.
  ExactSumScale density;
  ExactSumScale flux;
  /// For the sums over the whole grid.
  ExactSumScale second;
  ExactSumScale absolute;
  ExactSumScale square;
  ExactSumScale entropy;
  ExactSumScale column_second;
  /// For what flows into or out of one column, and the whole grid.
  struct OfAmount {
    ExactSumScale number;
    ExactSumScale second;
  };
  OfAmount column_flow;
  OfAmount grid_flow;
  /// The largest |v|, by which a moment's size is turned into a size of f.
  double speed = 0;
};

/// The size of f, measured apart for each member of a `MomentSet`. So the density, and with it f,
/// does not depend on which other moments are summed.
struct SumSizes {
  double density = 0;
  double flux = 0;
  double norms = 0;
  double flows = 0;
};

/// The largest |f| for which the sums are to be exact, when f is of the size `measured`. Vlasov
/// flow keeps f near its initial size, and there the bound is a constant. Elsewhere it is the next
/// power of 16. It never falls as `measured` rises, so the largest of the ranks' bounds is that of
/// the whole grid.
[[nodiscard]] double sum_bound_for(double measured, double largest_initial_value);

/// Scales on which sums are exact up to these bounds, and resolve far below a rounding error.
[[nodiscard]] ExactSumScales exact_sum_scales(const Axis& x, const Axis& v, const SumSizes& bounds);

class Communicator;

/// Lets the ranks agree on scales for the exact sums that suit the present size of f.
///
/// The right scales for a stage are a function of that stage's f alone, so they are the same on any
/// layout and after a restart. But they are known only once f has been summed. So a stage is summed
/// on the previous scales, the ranks vote on those within the reduction, and on the rare miss the
/// stage is summed again.
class ScaleElection {
 public:
  static constexpr int votes_per_species = 4;

  /// `axes` must outlive it. The largest initial |f| of each species sets its first scales.
  ScaleElection(const PhaseSpace& axes, std::span<const double> largest_initial_values);

  /// Per species. The span stays valid when the scales change.
  [[nodiscard]] std::span<const ExactSumScales> scales() const { return scales_; }
  [[nodiscard]] double largest_initial_value(int species) const {
    return bounds_[species].largest_initial_value;
  }
  [[nodiscard]] const SumSizes& bounds_in_use(int species) const { return bounds_[species].in_use; }

  /// Casts this rank's votes for a species, from the sizes that it has summed.
  void vote(int species, const SumSizes& summed, std::span<double> votes);
  /// Two bits for each of a species' votes, once some ranks' are added up: any consent, any veto.
  [[nodiscard]] static unsigned flags_of(std::span<const double> votes);
  /// Whether the `summed` moments of a species had the right scales, given all ranks' flags.
  [[nodiscard]] static bool were_right(MomentSet summed, unsigned flags);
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
