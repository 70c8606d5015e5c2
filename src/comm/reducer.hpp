#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/choices.hpp"
#include "comm/communicator.hpp"

namespace vlasotile {

/// Sums a stage's packet over the ranks, in one of the ways that `parallel.reduction` names. The
/// ranks form groups that each sum their own packet: one group, or under `columns` one for each
/// range of x. Rank r is in group r mod `groups`.
class Reducer {
 public:
  Reducer(Reduction mode, int groups, const Communicator& ranks);

  [[nodiscard]] int groups() const { return groups_; }
  [[nodiscard]] int group() const { return ranks_.rank() % groups_; }
  [[nodiscard]] int group_size() const { return summing().size(); }
  [[nodiscard]] int place_in_group() const { return summing().rank(); }

  /// The first `density_size` values hold the density, and the rest the current and any norms.
  void sum(std::span<double> packet, std::size_t density_size) const;
  /// `results` holds every group's values end to end, with only this group's filled in. Fills in
  /// the others.
  void share(std::span<double> results, std::span<const int> sizes);

 private:
  [[nodiscard]] const Communicator& summing() const { return in_group_ ? *in_group_ : ranks_; }

  Reduction mode_;
  int groups_;
  const Communicator& ranks_;
  std::optional<Communicator> in_group_;
  std::optional<Communicator> across_groups_;
  std::vector<int> starts_;
};

}  // namespace vlasotile
