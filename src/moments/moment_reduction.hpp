#pragma once

#include <span>
#include <vector>

#include "comm/reducer.hpp"
#include "grid/layout.hpp"
#include "moments/exact_sum_scales.hpp"
#include "moments/species_moments.hpp"
#include "moments/tile_sums.hpp"

namespace vlasotile {

/// Turns every thread's and rank's exact sums into the moments of f, the same on every rank.
class MomentReduction {
 public:
  /// `axes` must outlive it.
  MomentReduction(const PhaseSpace& axes, const Layout& layout, Reduction mode,
                  const Communicator& ranks);

  /// The doubles that it allocates. Throws InputError if they are too many for MPI to count.
  [[nodiscard]] static double values_for(const Layout& layout, Reduction mode);

  /// Collective. Empties the sums of `threads`.
  Agreement reduce(std::span<TileSums> threads, MomentSet wanted, ScaleElection& election,
                   bool wants_to_stop);

  /// Per species. Only those of the last reduction are up to date.
  [[nodiscard]] std::span<const SpeciesMoments> moments() const { return moments_; }

 private:
  /// Where each section starts in a message. The votes come first: one to stop, and then those on
  /// the scales. The section of a moment that is not wanted is empty.
  struct Offsets {
    int density = 0;
    int flux = 0;
    int totals = 0;
    int least = 0;
    int end = 0;
  };

  /// For a message with `parts` doubles a column, and `least_slots` for each species' least f.
  [[nodiscard]] Offsets offsets_for(MomentSet wanted, int group, int parts, int least_slots) const;
  [[nodiscard]] Offsets packet_offsets(MomentSet wanted) const;
  [[nodiscard]] Offsets result_offsets(MomentSet wanted, int group) const;
  void fill_packet(std::span<TileSums> threads, MomentSet wanted, ScaleElection& election);
  void join_parts(MomentSet wanted, double* result) const;
  void read_columns(MomentSet wanted);
  void read_totals(MomentSet wanted);

  const PhaseSpace& axes_;
  int species_;
  Reducer reducer_;
  /// The columns that each group of ranks sums.
  std::vector<Interval> group_columns_;
  /// What this rank's group sums. The least f travels as a sum too: each rank has a slot, and adds
  /// zero to the other ranks' slots.
  std::vector<double> packet_;
  /// Every group's results end to end, with the two parts of each column joined.
  std::vector<double> results_;
  std::vector<int> result_sizes_;
  std::vector<double> votes_;

  std::vector<std::vector<double>> density_;
  std::vector<std::vector<double>> flux_;
  std::vector<SpeciesMoments> moments_;
};

/// The reduction in effect, which may differ from the one that the case asks for.
[[nodiscard]] Reduction effective_reduction(const Layout& layout, Reduction wanted);

}  // namespace vlasotile
