#pragma once

#include <span>
#include <vector>

#include "comm/communicator.hpp"

namespace vlasotile {

/// Sends and receives that are made once, on a communicator of their own. Those between two ranks
/// match in the order in which they are started.
class Transfers {
 public:
  /// Collective.
  explicit Transfers(const Communicator& ranks) : ranks_(ranks.handle()) {}

  /// The values must be left alone until `wait` has returned.
  void start_send(std::span<const double> values, int to);
  void start_receive(std::span<double> values, int from);
  /// For all that have been started.
  void wait();

 private:
  Communicator ranks_;
  std::vector<MPI_Request> requests_;
};

}  // namespace vlasotile
