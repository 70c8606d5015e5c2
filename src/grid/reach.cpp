#include "grid/reach.hpp"

#include <algorithm>
#include <cmath>

namespace vlasotile {

OffsetRange offsets_between(double least, double most, const AxisTiling& axis, Interval stencil) {
  const double first = std::floor(least);
  const double last = std::floor(most);
  const int period = axis.period();
  if (period == 0) {
    // From this far on, no point reads any of f. Opposite displacements are cut by as many cells.
    const double beyond = axis.with_images().size() + stencil.size();
    const auto clamped = [&](double offset) {
      return static_cast<int>(std::clamp(offset, -beyond - 1, beyond));
    };
    return {{clamped(first), clamped(last) + 1}, 0, 0};
  }
  const double count = std::min<double>(last - first + 1, period);
  const double whole_periods = std::round((first + (count - 1) / 2) / period) * period;
  const int lo = static_cast<int>(first - whole_periods);
  return {{lo, lo + static_cast<int>(count)}, static_cast<std::int64_t>(whole_periods), period};
}

}  // namespace vlasotile
