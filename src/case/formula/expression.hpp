#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "case/formula/operations.hpp"
#include "case/refusal.hpp"

namespace vlasotile::case_file {

using Constants = std::map<std::string, double>;

/// An input, a number, or an operation on earlier nodes.
struct Node {
  const Operation* operation = nullptr;
  std::array<std::size_t, 3> operands{};
  bool varies_with_x = false;
  bool varies_with_other = false;
  /// Set only if `is_constant()`.
  double value = 0;

  [[nodiscard]] bool is_constant() const { return !varies_with_x && !varies_with_other; }
};

/// A parsed formula, with its constant parts evaluated.
struct Expression {
  /// Indices of the input nodes: x, the column index, and the other variable (v or t).
  static constexpr std::size_t x = 0;
  static constexpr std::size_t column = 1;
  static constexpr std::size_t other = 2;

  std::vector<Node> nodes;
  std::size_t root = 0;
  /// The text without blanks, and with ^ for **.
  std::string canonical_text;

  [[nodiscard]] const Node& result() const { return nodes[root]; }
};

/// Parses a formula in x and `other_variable`, or a formula for one number if `other_variable` is
/// empty. Throws InputError with a message that begins with `origin`.
[[nodiscard]] Expression parse_expression(std::string_view text, std::string_view other_variable,
                                          const Constants& constants, std::string_view origin);

/// The names that `text` mentions, whether or not it is a valid formula.
[[nodiscard]] Names names_in(std::string_view text);

}  // namespace vlasotile::case_file
