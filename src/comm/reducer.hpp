#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "base/choices.hpp"
#include "comm/communicator.hpp"

namespace vlasotile {

/// Sums a stage's packet over the ranks, in one of the ways that `parallel.reduction` names. The
/// ranks form groups that each sum their own packet: one group, or one for each range of x. Rank r
/// is in group r mod `groups`, and shares results with the other ranks of layer r / `groups`. Every
/// call but `place_in_group` is collective.
class Reducer {
 public:
  Reducer(Reduction mode, int groups, const Communicator& ranks);

  [[nodiscard]] int place_in_group() const { return summing().rank(); }

  /// The first `density_size` values hold the density, and the rest the current and any norms.
  void sum(std::span<double> packet, std::size_t density_size);
  /// The same without waiting. The packet must be left alone until `finish_sum` has returned.
  void start_sum(std::span<double> packet, std::size_t density_size);
  void finish_sum();

  /// `results` holds every group's values end to end, with only this group's filled in. Fills in
  /// the others. `starts` has one more entry than there are groups.
  void share(std::span<double> results, std::span<const int> starts);

 private:
  [[nodiscard]] const Communicator& summing() const { return in_group_ ? *in_group_ : ranks_; }
  /// What is summed in the first call to MPI, and in a second one if that is not empty.
  [[nodiscard]] std::array<std::span<double>, 2> cut(std::span<double> packet,
                                                     std::size_t density_size) const;

  Reduction mode_;
  const Communicator& ranks_;
  std::optional<Communicator> in_group_;
  std::optional<Communicator> across_groups_;
  std::vector<double> contribution_;
  std::vector<MPI_Request> started_;
  /// What `finish_sum` has yet to start.
  std::span<double> deferred_;
  std::vector<int> sizes_;
};

}  // namespace vlasotile
