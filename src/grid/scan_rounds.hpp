#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "base/group_sum.hpp"

namespace vlasotile {

/// One round of a sum by recursive doubling, in which two neighbouring runs of groups tell each
/// other what they have added up.
struct ScanRound {
  Interval own_run;
  Interval other_run;
  /// The groups of the other run that this one hears from, and tells.
  int source = 0;
  Interval targets;

  /// Whether the message between two groups holds `sum`. A sum for the root only moves from the
  /// first group of the later run to that of the earlier one.
  [[nodiscard]] bool carries(const GroupSum& sum, int from, int to) const {
    return !sum.is_for_root() ||
           (from == std::max(own_run.lo, other_run.lo) && to == std::min(own_run.lo, other_run.lo));
  }
  /// The values in that message.
  [[nodiscard]] std::size_t message_size(std::span<GroupSum* const> sums, int from, int to) const {
    std::size_t size = 0;
    for (const GroupSum* sum : sums) {
      if (!carries(*sum, from, to)) continue;
      size += sum->size_for(own_run.contains(from) ? own_run : other_run);
    }
    return size;
  }
};

/// The at most ceil(log2 groups) rounds of group `own`. A run is halved with the earlier half no
/// shorter, and the last group of the later half also tells a group that has no partner.
[[nodiscard]] inline std::vector<ScanRound> scan_rounds(int groups, int own) {
  std::vector<ScanRound> rounds;
  for (Interval run{0, groups}; run.size() > 1; run = rounds.back().own_run) {
    const Interval earlier{run.lo, run.lo + (run.size() + 1) / 2};
    const Interval later{earlier.hi, run.hi};
    if (earlier.contains(own)) {
      const int partner = own + earlier.size();
      rounds.push_back({earlier, later, std::min(partner, later.hi - 1),
                        intersect({partner, partner + 1}, later)});
    } else {
      const int partner = own - earlier.size();
      rounds.push_back(
          {later, earlier, partner, {partner, own + 1 == run.hi ? earlier.hi : partner + 1}});
    }
  }
  std::ranges::reverse(rounds);
  return rounds;
}

}  // namespace vlasotile
