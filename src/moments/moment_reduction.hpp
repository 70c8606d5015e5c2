#pragma once

#include <optional>
#include <span>
#include <vector>

#include "comm/layer.hpp"
#include "comm/reducer.hpp"
#include "moments/packet_layout.hpp"
#include "moments/result_sums.hpp"

namespace vlasotile {

/// Turns every thread's and rank's exact sums into the moments of f. Each reduction is
///
///     merge -> sum, or start_sum and finish_sum -> share
///
/// and `read_columns` comes after the sum, or after `share` if the groups share their columns.
/// Calls that take a `Part` may be made by all threads at once.
class MomentReduction {
 public:
  /// Collective. `axes` and `election` must outlive it. No reduction may want more than `most`.
  MomentReduction(const PhaseSpace& axes, const PacketLayout& packets, Reduction mode,
                  MomentSet most, ScaleElection& election, const Communicator& ranks);

  /// The doubles that it allocates. Throws InputError if they are too many for MPI to count.
  [[nodiscard]] static double values_for(const Layout& layout, const PacketLayout& packets,
                                         MomentSet most);

  /// Adds up what `threads` have summed in this `round`.
  void merge(std::span<const TileSums> threads, SumRound round, MomentSet wanted, Part part);
  /// These three are collective.
  void sum(MomentSet wanted, bool wants_to_stop);
  void start_sum(MomentSet wanted, bool wants_to_stop);
  void finish_sum() { reducer_.finish_sum(); }
  /// Collective. Adds up the groups' votes, and their sums over the whole grid. If the columns are
  /// spread, `riders` are added up in the same messages.
  Agreement share(MomentSet wanted, std::span<GroupSum* const> riders = {});
  void read_columns(MomentSet wanted, Part part);
  /// Must follow a change of the election's scales.
  void note_scales();

  /// Per species, on the held columns. Only those of the last reduction are up to date.
  [[nodiscard]] std::span<const SpeciesMoments> moments() const { return moments_; }
  [[nodiscard]] const PacketLayout& packets() const { return packets_; }
  [[nodiscard]] Reducer& reducer() { return reducer_; }
  /// Only if the columns are spread.
  [[nodiscard]] Layer& layer() { return layer_.value(); }

 private:
  void merge_totals(std::span<const TileSums> threads, SumRound round, MomentSet wanted);
  [[nodiscard]] std::span<double> closed_packet(MomentSet wanted, bool wants_to_stop);
  void write_result(MomentSet wanted, double* result) const;
  void read_totals(MomentSet wanted);

  const PhaseSpace& axes_;
  int species_;
  PacketLayout packets_;
  ScaleElection& election_;
  Reducer reducer_;
  std::vector<double> packet_;
  std::optional<Layer> layer_;
  /// This group's result, or where they share their columns every group's, end to end.
  std::vector<double> results_;
  std::vector<int> result_starts_;
  VoteTally votes_;
  FlowsSum flows_;
  TotalsSum totals_;
  /// Those three, and the riders.
  std::vector<GroupSum*> group_sums_;

  /// Per species.
  std::vector<PerColumnMoment<std::vector<double>>> columns_;
  std::vector<SpeciesMoments> moments_;
};

/// The reduction in effect, which may differ from the one that the case asks for.
[[nodiscard]] Reduction effective_reduction(const Layout& layout, Reduction wanted,
                                            FieldSolver solver);

}  // namespace vlasotile
