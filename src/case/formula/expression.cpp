#include "case/formula/expression.hpp"

namespace vlasotile::case_file {

std::size_t Expression::add_number(double value) {
  nodes.push_back({.value = value});
  return nodes.size() - 1;
}

std::size_t Expression::add(const Operation& operation,
                            const std::array<std::size_t, 4>& operands) {
  Node node{.operation = &operation, .operands = operands};
  Operands values{};
  for (int n = 0; n < operation.arity; ++n) {
    node.variables |= nodes[operands[n]].variables;
    values[n] = &nodes[operands[n]].value;
  }
  if (node.is_constant()) operation.apply(values, &node.value, 1);
  nodes.push_back(node);
  return nodes.size() - 1;
}

std::vector<bool> Expression::nodes_in_use() const {
  std::vector<bool> in_use(nodes.size());
  in_use[root] = true;
  for (std::size_t index = root; index > 0; --index) {
    const Node& node = nodes[index];
    if (!in_use[index] || node.operation == nullptr) continue;
    for (int n = 0; n < node.operation->arity; ++n) in_use[node.operands[n]] = true;
  }
  return in_use;
}

}  // namespace vlasotile::case_file
