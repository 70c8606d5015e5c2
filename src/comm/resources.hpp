#pragma once

#include <string_view>

#include "comm/communicator.hpp"

namespace vlasotile {

struct Kernels;

/// What one rank computes with.
struct Resources {
  const Communicator& ranks;
  /// The ranks that share this rank's memory.
  Communicator node;
  int threads;
  const Kernels& kernels;
};

/// Collective. Throws InputError on every rank if the `bytes` that the ranks of some node are about
/// to allocate for `purpose` are more than the node has free, or than a rank's ulimit allows.
/// `node` holds the ranks of this rank's node.
void require_memory(double bytes, std::string_view purpose, std::string_view remedy,
                    const Communicator& ranks, const Communicator& node);

}  // namespace vlasotile
