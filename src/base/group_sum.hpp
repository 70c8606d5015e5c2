#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <span>

#include "base/interval.hpp"

namespace vlasotile {

/// Something that is added up over the groups of ranks along x. It starts as one group's own, and
/// `Layer::add_up` joins to it the sums of neighbouring runs of groups.
class GroupSum {
 public:
  virtual ~GroupSum() = default;

  /// Whether only the first group needs the total.
  [[nodiscard]] virtual bool is_for_root() const { return false; }
  /// The number of `values` for a run of groups.
  [[nodiscard]] virtual std::size_t size_for(Interval /*groups*/) const { return values().size(); }
  /// For the groups that have been joined so far.
  [[nodiscard]] virtual std::span<const double> values() const = 0;
  /// Joins the `values` of a run of groups that lies next to those, and `comes_first` or not.
  virtual void join(std::span<const double> values, Interval groups, bool comes_first) = 0;
};

/// The sum of a struct of doubles whose `append` is associative.
template <typename Record>
class RecordSum final : public GroupSum {
 public:
  void start(const Record& own) {
    total_ = std::bit_cast<Values>(own);
    before_ = {};
  }
  [[nodiscard]] Record total() const { return std::bit_cast<Record>(total_); }
  /// Of the groups before this rank's.
  [[nodiscard]] const Record& before() const { return before_; }

  [[nodiscard]] std::span<const double> values() const override { return total_; }
  void join(std::span<const double> values, Interval /*groups*/, bool comes_first) override {
    Values copy{};
    std::ranges::copy(values, copy.begin());
    const auto other = std::bit_cast<Record>(copy);
    const auto joined = [](Record first, const Record& second) {
      first.append(second);
      return first;
    };
    if (comes_first) before_ = joined(other, before_);
    total_ = std::bit_cast<Values>(comes_first ? joined(other, total()) : joined(total(), other));
  }

 private:
  using Values = std::array<double, sizeof(Record) / sizeof(double)>;

  Values total_{};
  Record before_{};
};

}  // namespace vlasotile
