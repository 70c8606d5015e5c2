#pragma once

#include <span>
#include <vector>

#include "base/timeline.hpp"
#include "comm/communicator.hpp"

namespace vlasotile {

/// Non-persistent sends and receives, on a communicator of their own. Messages between two ranks
/// match in the order in which they are started.
class Transfers {
 public:
  /// Collective.
  explicit Transfers(const Communicator& ranks) : ranks_(ranks.handle()) {}

  void log_to(MessageLog log) { log_ = log; }

  /// The values must be left alone until `wait` has returned.
  void start_send(std::span<const double> values, int to) {
    log_.note({true, to, 0, static_cast<std::int64_t>(values.size_bytes()), false});
    MPI_Isend(values.data(), static_cast<int>(values.size()), MPI_DOUBLE, to, 0, ranks_.handle(),
              &requests_.emplace_back());
  }
  void start_receive(std::span<double> values, int from) {
    awaited_.push_back({false, from, 0, static_cast<std::int64_t>(values.size_bytes()), false});
    MPI_Irecv(values.data(), static_cast<int>(values.size()), MPI_DOUBLE, from, 0, ranks_.handle(),
              &requests_.emplace_back());
  }
  /// Waits for every transfer that has been started.
  void wait() {
    if (requests_.empty()) return;
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
    for (const MessageEvent& message : awaited_) log_.note(message);
    awaited_.clear();
  }

 private:
  Communicator ranks_;
  std::vector<MPI_Request> requests_;
  MessageLog log_;
  std::vector<MessageEvent> awaited_;
};

}  // namespace vlasotile
