#pragma once

#include <algorithm>
#include <vector>

#include "base/group_sum.hpp"
#include "moments/exact_sum_scales.hpp"
#include "moments/species_moments.hpp"
#include "moments/tile_sums.hpp"

namespace vlasotile {

/// What the groups' votes come to. Each species has one whole number, whose bits say which of its
/// ballots have had a consent or a veto, and whether a rank wants to stop.
class VoteTally final : public GroupSum {
 public:
  explicit VoteTally(int species) : flags_(species) {}

  void clear() { std::ranges::fill(flags_, 0.0); }
  /// `votes` are a group's, as they stand in its packet.
  void add(std::span<const double> votes) {
    constexpr int count = ScaleElection::votes_per_species;
    for (std::size_t species = 0; species < flags_.size(); ++species) {
      raise(species, (votes[0] > 0 ? stop_flag : 0) |
                         ScaleElection::flags_of(votes.subspan(1 + species * count, count)));
    }
  }
  [[nodiscard]] Agreement agreement(MomentSet summed) const {
    return {(static_cast<unsigned>(flags_.front()) & stop_flag) != 0,
            !std::ranges::all_of(flags_, [&](double flags) {
              return ScaleElection::were_right(summed, static_cast<unsigned>(flags));
            })};
  }

  [[nodiscard]] std::span<const double> values() const override { return flags_; }
  void join(std::span<const double> values, Interval /*groups*/, bool /*comes_first*/) override {
    for (std::size_t species = 0; species < flags_.size(); ++species) {
      raise(species, static_cast<unsigned>(values[species]));
    }
  }

 private:
  static constexpr unsigned stop_flag = 1U << 2 * ScaleElection::votes_per_species;

  void raise(std::size_t species, unsigned flags) {
    flags_[species] = static_cast<unsigned>(flags_[species]) | flags;
  }

  std::vector<double> flags_;
};

/// The exact parts of each species' flows, which a floating wall makes every rank need.
class FlowsSum final : public GroupSum {
 public:
  explicit FlowsSum(std::size_t species) : parts_(species * flow_parts) {}

  void clear() { std::ranges::fill(parts_, 0.0); }
  /// `cell` is dx dv.
  [[nodiscard]] SpeciesFlows total(std::size_t species, double cell) const {
    SpeciesFlows::Values values{};
    const double* high = &parts_[species * flow_parts];
    for (std::size_t n = 0; n < values.size(); ++n)
      values[n] = (high[n] + high[values.size() + n]) * cell;
    return SpeciesFlows::of(values);
  }

  [[nodiscard]] std::span<const double> values() const override { return parts_; }
  void join(std::span<const double> values, Interval /*groups*/, bool /*comes_first*/) override {
    for (std::size_t part = 0; part < parts_.size(); ++part) parts_[part] += values[part];
  }

 private:
  std::vector<double> parts_;
};

/// Each species' `Totals` over the whole grid, and then each species' least f.
class TotalsSum final : public GroupSum {
 public:
  explicit TotalsSum(int species) : parts_(species * Totals::size), values_(parts_ + species) {}

  void clear() {
    std::fill_n(values_.begin(), parts_, 0.0);
    std::fill(values_.begin() + parts_, values_.end(), infinity);
  }
  [[nodiscard]] double total(int species, int which) const {
    return values_[species * Totals::size + which] + values_[species * Totals::size + which + 1];
  }
  [[nodiscard]] double least(int species) const { return values_[parts_ + species]; }

  [[nodiscard]] bool is_for_root() const override { return true; }
  [[nodiscard]] std::span<const double> values() const override { return values_; }
  void join(std::span<const double> values, Interval /*groups*/, bool /*comes_first*/) override {
    for (int i = 0; i < std::ssize(values_); ++i) {
      values_[i] = i < parts_ ? values_[i] + values[i] : std::min(values_[i], values[i]);
    }
  }

 private:
  int parts_;
  std::vector<double> values_;
};

}  // namespace vlasotile
