#include "comm/reducer.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace vlasotile {

Reducer::Reducer(Reduction mode, int groups, const Communicator& ranks)
    : mode_(mode), ranks_(ranks), sizes_(groups) {
  started_.reserve(2);
  if (groups == 1) return;
  in_group_.emplace(ranks.split(ranks.rank() % groups));
  across_groups_.emplace(ranks.split(ranks.rank() / groups));
}

std::array<std::span<double>, 2> Reducer::cut(std::span<double> packet,
                                              std::size_t density_size) const {
  if (mode_ != Reduction::separate && mode_ != Reduction::concurrent) return {packet, {}};
  return {packet.first(density_size), packet.subspan(density_size)};
}

void Reducer::sum(std::span<double> packet, std::size_t density_size) {
  if (summing().size() == 1) return;
  const auto [first, second] = cut(packet, density_size);
  if (mode_ == Reduction::concurrent && !second.empty()) {
    start_sum(packet, density_size);
    return finish_sum();
  }
  summing().sum_in_place(first);
  if (!second.empty()) summing().sum_in_place(second);
}

void Reducer::start_sum(std::span<double> packet, std::size_t density_size) {
  if (summing().size() == 1) return;
  // In place, Open MPI would send even a large packet whole along a tree, and not in shares.
  contribution_.assign(packet.begin(), packet.end());
  const auto start = [&](std::span<double> values) {
    MPI_Iallreduce(&contribution_[values.data() - packet.data()], values.data(),
                   static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM, summing().handle(),
                   &started_.emplace_back());
  };
  const auto [first, second] = cut(packet, density_size);
  start(first);
  if (mode_ == Reduction::separate) {
    deferred_ = second;
  } else if (!second.empty()) {
    start(second);
  }
}

void Reducer::finish_sum() {
  if (started_.empty()) return;
  MPI_Waitall(static_cast<int>(started_.size()), started_.data(), MPI_STATUSES_IGNORE);
  started_.clear();
  if (!deferred_.empty()) summing().sum_in_place(std::exchange(deferred_, {}));
}

void Reducer::share(std::span<double> results, std::span<const int> starts) {
  if (!across_groups_) return;
  std::ranges::transform(starts.subspan(1), starts, sizes_.begin(), std::minus<>());
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, results.data(), sizes_.data(), starts.data(),
                 MPI_DOUBLE, across_groups_->handle());
}

}  // namespace vlasotile
