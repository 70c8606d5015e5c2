#pragma once

#include <span>
#include <vector>

#include "comm/reducer.hpp"
#include "model/moments.hpp"
#include "solver/layout.hpp"
#include "solver/scale_election.hpp"
#include "solver/tile_sums.hpp"

namespace vlasotile {

/// Turns every thread's and rank's exact sums into the moments of f, the same on every rank.
class MomentReduction {
 public:
  MomentReduction(const Case& setup, const Layout& layout, const Communicator& ranks);

  /// The doubles that one takes. Throws InputError if they are too many for MPI to count.
  [[nodiscard]] static double values_for(const Case& setup, const Layout& layout);

  /// What the ranks have agreed on. It rides along, and so costs no further message.
  struct Agreement {
    /// Whether any rank passed `wants_to_stop`.
    bool stop = false;
    /// Otherwise the moments are not to be used, and `scales` must follow their votes.
    bool scales_were_right = true;
  };

  /// Collective. Empties `threads`.
  Agreement reduce(std::span<TileSums> threads, SumLevel level, ScaleElection& scales,
                   bool wants_to_stop);

  /// Per species, as far as the last level reached. The accelerations are left empty.
  [[nodiscard]] std::span<const SpeciesMoments> moments() const { return moments_; }

 private:
  /// Where things lie in one group's values. Those needed at a level come before all others.
  struct Offsets {
    int density = 0;
    int flux = 0;
    int totals = 0;
    int least = 0;
    int end = 0;

    [[nodiscard]] int size(SumLevel level) const;
  };

  /// For values with `parts` doubles a column and `least_slots` a species. They follow the votes:
  /// one to stop, and those on the scales.
  [[nodiscard]] Offsets offsets_for(Interval columns, int parts, int least_slots) const;
  [[nodiscard]] Offsets result_offsets(int group) const;
  void fill_packet(std::span<TileSums> threads, SumLevel level, ScaleElection& scales);
  void join_parts(SumLevel level, double* result) const;
  void read_columns(SumLevel level);
  void read_totals();

  const Case& setup_;
  int species_;
  Reducer reducer_;
  /// The columns that each group sums.
  std::vector<Interval> group_columns_;
  /// The least f travels as a sum too: each rank has a slot, and adds zero to the others'.
  Offsets packet_offsets_;
  std::vector<double> packet_;
  /// Every group's results end to end, with the two parts of each column joined.
  std::vector<double> results_;
  std::vector<int> result_sizes_;
  std::vector<double> votes_;

  std::vector<std::vector<double>> density_;
  std::vector<std::vector<double>> flux_;
  std::vector<SpeciesMoments> moments_;
};

/// The reduction in effect, which may differ from the one asked for.
[[nodiscard]] Reduction effective_reduction(const Case& setup, const Layout& layout);

}  // namespace vlasotile
