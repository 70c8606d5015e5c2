#pragma once

#include "comm/communicator.hpp"
#include "kernels/kernels.hpp"

namespace vlasotile {

/// What one rank computes with.
struct Resources {
  const Communicator& ranks;
  /// The ranks that share this rank's memory.
  Communicator node;
  int threads;
  const Kernels& kernels;
};

}  // namespace vlasotile
