#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/types.hpp"
#include "grid/plan.hpp"

namespace vlasotile {

/// A stage as a dataflow graph: its receives, its tiles, and the next stage's packing and sends.
class StageGraph {
 public:
  enum class Kind : std::uint8_t { receive, advect, pack, send };

  struct Node {
    Kind kind = Kind::advect;
    /// A tile, or a message of its plan.
    int item = 0;
    /// The nodes that it waits for, which all come earlier.
    std::vector<int> inputs;
    int priority = 0;
    /// For a send: whether it has been seen to happen, which the policy `learned` goes by.
    bool was_sent = false;
  };

  /// The tiles come in the order given, each followed by the sends that it completes.
  StageGraph(const Plan& plan, const Plan& next_plan, std::span<const TileId> tiles);

  [[nodiscard]] std::span<Node> nodes() { return nodes_; }

  /// The policies of Pereira, Roussel, Carribault and Gautier. `sends` gives priority 1 to the
  /// sends, and `ancestors` also to every node that leads to a send. `distance` gives a node
  /// `highest` less its distance to the nearest send. `learned` is `distance` for the sends that
  /// have been seen.
  void prioritise(Priorities policy, int highest);

 private:
  int add(Kind kind, int item, std::vector<int> inputs);

  std::vector<Node> nodes_;
};

}  // namespace vlasotile
