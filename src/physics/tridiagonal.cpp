#include "physics/tridiagonal.hpp"

#include <algorithm>

namespace vlasotile {

/// Solves the rows from `first` on. Each pivot waits for the division before it, so the elimination
/// runs from both ends at once, and meets in the middle.
template <bool HasSpike>
void TridiagonalSystem::eliminate(int first) {
  // x[row] = value - spike * (the border) - next * (its neighbour towards the middle)
  struct Reduced {
    double next = 0;
    double value = 0;
    double spike = 0;
  };
  double* const values = right.data();
  double* const spikes = spike_.data();
  double* const nexts = diagonal.data();
  const auto reduce = [&](int row, double outward, double inward, Reduced& last) {
    const double inverse = 1 / (nexts[row] - outward * last.next);
    nexts[row] = last.next = inward * inverse;
    values[row] = last.value = (values[row] - outward * last.value) * inverse;
    if (HasSpike) spikes[row] = last.spike = (spikes[row] - outward * last.spike) * inverse;
  };
  const auto substitute = [&](int row, Reduced& last) {
    values[row] = last.value = values[row] - nexts[row] * last.value;
    if (HasSpike) spikes[row] = last.spike = spikes[row] - nexts[row] * last.spike;
  };

  const int last = static_cast<int>(right.size()) - 1;
  Reduced from_below;
  Reduced from_above;
  int low = first;
  int high = last;
  for (; low + 1 < high; ++low, --high) {
    reduce(low, lower[low], upper[low], from_below);
    reduce(high, upper[high], lower[high], from_above);
  }
  if (low < high) reduce(low, lower[low], upper[low], from_below);

  const int middle = high;
  nexts[middle] -= upper[middle] * from_above.next;
  values[middle] -= upper[middle] * from_above.value;
  if (HasSpike) spikes[middle] -= upper[middle] * from_above.spike;
  reduce(middle, lower[middle], 0, from_below);

  from_above = from_below;
  for (low = middle - 1, high = middle + 1; high <= last; --low, ++high) {
    substitute(low, from_below);
    substitute(high, from_above);
  }
  if (low >= first) substitute(low, from_below);
}

std::span<double> TridiagonalSystem::solve() {
  if (spike_.empty()) {
    eliminate<false>(0);
  } else if (right.size() == 1) {
    right[0] /= lower[0] + diagonal[0] + upper[0];
  } else {
    std::ranges::fill(spike_, 0.0);
    spike_[1] += lower[1];
    spike_.back() += upper.back();
    eliminate<true>(1);
    const double border = (right[0] - upper[0] * right[1] - lower[0] * right.back()) /
                          (diagonal[0] - upper[0] * spike_[1] - lower[0] * spike_.back());
    for (std::size_t row = 1; row < right.size(); ++row) right[row] -= border * spike_[row];
    right[0] = border;
  }
  return right;
}

}  // namespace vlasotile
