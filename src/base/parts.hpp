#pragma once

#include <algorithm>
#include <atomic>
#include <vector>

#include "base/interval.hpp"
#include "base/types.hpp"

namespace vlasotile {

/// One of `count` parts of some work, which different threads may do at once. The default is all of
/// the work. No bit of a result depends on how the work is cut.
struct Part {
  /// Parts of a row of doubles are whole cache lines.
  static constexpr int line_columns = cache_line_bytes / sizeof(double);

  int index = 0;
  int count = 1;

  [[nodiscard]] constexpr bool is_first() const { return index == 0; }
  [[nodiscard]] constexpr bool is_last() const { return index == count - 1; }

  /// This part of `columns`. The parts follow each other without a gap, and some may be empty.
  [[nodiscard]] constexpr Interval of(Interval columns) const {
    const int lines = (columns.size() + line_columns - 1) / line_columns;
    const Interval own = share_of(index, lines, count);
    return {columns.lo + std::min(own.lo * line_columns, columns.size()),
            columns.lo + std::min(own.hi * line_columns, columns.size())};
  }
};

/// What each part of some work has found, kept on cache lines of its own.
template <typename Result>
class PartResults {
 public:
  explicit PartResults(int most_parts) : slots_(most_parts) {}

  /// All parts may call this at once.
  [[nodiscard]] Result& of(Part part) {
    slots_[part.index].parts = part.count;
    return slots_[part.index].result;
  }

  [[nodiscard]] const Result& first() const { return slots_.front().result; }
  /// Visits the results of the last round in the order of the parts, once all of those are done.
  template <typename Visit>
  void for_each(Visit visit) {
    for (int index = 0; index < slots_.front().parts; ++index) visit(slots_[index].result);
  }

 private:
  struct alignas(cache_line_bytes) Slot {
    int parts = 0;
    Result result{};
  };

  std::vector<Slot> slots_;
};

/// Tells the last part to finish that it is the last, so that it can conclude the work without a
/// barrier. That part sees all that the others have written.
class alignas(cache_line_bytes) Countdown {
 public:
  [[nodiscard]] bool finishes_last(Part part) {
    if (part.count == 1) return true;
    if (finished_.fetch_add(1, std::memory_order_acq_rel) + 1 < part.count) return false;
    finished_.store(0, std::memory_order_relaxed);
    return true;
  }

 private:
  std::atomic<int> finished_ = 0;
};

}  // namespace vlasotile
