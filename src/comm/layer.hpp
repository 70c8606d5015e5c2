#pragma once

#include <span>
#include <vector>

#include "comm/transfers.hpp"
#include "grid/scan_rounds.hpp"

namespace vlasotile {

/// The messages among ranks that lie side by side along x, one of each group.
class Layer {
 public:
  /// Collective. Rank r is in group r mod `groups`.
  Layer(const Communicator& ranks, int groups);

  void log_to(MessageLog log) { transfers_.log_to(log); }

  /// The values must be left alone until `add_up` has returned.
  void start_send(std::span<const double> values, int group) {
    transfers_.start_send(values, first_rank_ + group);
  }
  void start_receive(std::span<double> values, int group) {
    transfers_.start_receive(values, first_rank_ + group);
  }

  /// Collective in the layer. Completes all `sums` in the same messages, and waits for the
  /// transfers that have been started.
  ///
  /// MPI's own collectives do not serve: an allgather grows with the groups, and an allreduce with
  /// a scan takes twice the rounds at best.
  void add_up(std::span<GroupSum* const> sums);

 private:
  Transfers transfers_;
  int own_group_;
  int first_rank_;
  std::vector<ScanRound> rounds_;
  std::vector<double> outgoing_;
  std::vector<double> incoming_;
};

}  // namespace vlasotile
