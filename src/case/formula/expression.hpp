#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "case/formula/formula.hpp"
#include "case/formula/operations.hpp"
#include "case/refusal.hpp"

namespace vlasotile::case_file {

/// An input, a number, or an operation on earlier nodes.
struct Node {
  const Operation* operation = nullptr;
  std::array<std::size_t, 4> operands{};
  bool varies_with_x = false;
  bool varies_with_other = false;
  /// Set only if `is_constant()`.
  double value = 0;

  [[nodiscard]] bool is_constant() const { return !varies_with_x && !varies_with_other; }
};

/// A parsed formula, with its constant parts evaluated.
struct Expression {
  /// Indices of the input nodes: x, the column index, x over the length of the box, and the other
  /// variable (v or t).
  static constexpr std::size_t x = 0;
  static constexpr std::size_t column = 1;
  static constexpr std::size_t turns = 2;
  static constexpr std::size_t other = 3;

  std::vector<Node> nodes{{.varies_with_x = true},
                          {.varies_with_x = true},
                          {.varies_with_x = true},
                          {.varies_with_other = true}};
  /// The result of each of the [functions] that the formula uses.
  std::map<std::string, std::size_t> function_roots;
  std::size_t root = 0;
  /// The text without blanks, and with ^ for **.
  std::string canonical_text;
  /// Of any call of random_modes.
  int highest_harmonic = 0;

  [[nodiscard]] const Node& result() const { return nodes[root]; }
};

/// Parses a formula in `variables`, such as "xv", or for one number if there are none. Throws
/// InputError with a message that begins with `origin`.
[[nodiscard]] Expression parse_expression(std::string_view text, std::string_view variables,
                                          const Definitions& definitions, std::string_view origin);
[[nodiscard]] inline Expression parse_expression(const Formula& formula) {
  return parse_expression(formula.text, formula.variables, formula.definitions, formula.origin);
}

/// The names that `text` mentions, and those in the functions that it uses.
[[nodiscard]] std::set<std::string> names_used_by(std::string_view text,
                                                  const Definitions& definitions);

/// "formula in x and v"
[[nodiscard]] std::string describe_formula_in(std::string_view variables);

}  // namespace vlasotile::case_file
