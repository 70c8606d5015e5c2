#include "variants/stage_graph.hpp"

#include <algorithm>
#include <utility>

namespace vlasotile {

StageGraph::StageGraph(const Plan& plan, const Plan& next_plan, std::span<const TileId> tiles) {
  // So a receive's node has the number of its message.
  for (int message = 0; message < std::ssize(plan.receives); ++message) {
    add(Kind::receive, message, {});
  }
  std::vector<std::vector<int>> packs(next_plan.sends.size());
  std::vector<std::size_t> packed_parcels(next_plan.sends.size());
  for (const TileId tile : tiles) {
    const int advect = add(Kind::advect, tile, plan.windows[tile].receives);
    if (next_plan.supplies[tile].empty()) continue;
    const int pack = add(Kind::pack, tile, {advect});
    for (const Supply supply : next_plan.supplies[tile]) {
      std::vector<int>& inputs = packs[supply.message];
      if (inputs.empty() || inputs.back() != pack) inputs.push_back(pack);
      if (++packed_parcels[supply.message] == next_plan.sends[supply.message].parcels.size()) {
        add(Kind::send, supply.message, inputs);
      }
    }
  }
}

int StageGraph::add(Kind kind, int item, std::vector<int> inputs) {
  nodes_.push_back({kind, item, std::move(inputs)});
  return static_cast<int>(nodes_.size()) - 1;
}

void StageGraph::prioritise(Priorities policy, int highest) {
  const bool by_distance = policy == Priorities::distance || policy == Priorities::learned;
  for (Node& node : nodes_) {
    const bool is_urgent = node.kind == Kind::send && policy != Priorities::none &&
                           (policy != Priorities::learned || node.was_sent);
    node.priority = is_urgent ? (by_distance ? highest : 1) : 0;
  }
  if (policy == Priorities::sends) return;
  // NOLINTNEXTLINE(modernize-loop-convert): clang before 16 cannot compile libstdc++'s views.
  for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
    for (const int input : node->inputs) {
      nodes_[input].priority =
          std::max(nodes_[input].priority, node->priority - (by_distance ? 1 : 0));
    }
  }
}

}  // namespace vlasotile
