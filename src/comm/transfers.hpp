#pragma once

#include <span>
#include <vector>

#include "comm/communicator.hpp"

namespace vlasotile {

/// Non-persistent sends and receives, on a communicator of their own. Messages between two ranks
/// match in the order in which they are started.
class Transfers {
 public:
  /// Collective.
  explicit Transfers(const Communicator& ranks) : ranks_(ranks.handle()) {}

  /// The values must be left alone until `wait` has returned.
  void start_send(std::span<const double> values, int to);
  void start_receive(std::span<double> values, int from);
  /// Waits for every transfer that has been started.
  void wait();

 private:
  Communicator ranks_;
  std::vector<MPI_Request> requests_;
};

}  // namespace vlasotile
