#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace vlasotile::case_file {

/// A row of values for each argument. Entries past the operation's arity are not read.
using Operands = std::array<const double*, 4>;

/// A last operand that a formula does not write: the column index, or x over the length of the box.
enum class HiddenOperand : std::uint8_t { none, column, turns };

/// An operator or a function of formulas, applied along a row.
struct Operation {
  std::string_view name;
  int arity;
  /// result[n] depends on element n of each operand alone.
  void (*apply)(const Operands& operands, double* result, int count);
  HiddenOperand hidden = HiddenOperand::none;
  /// A binary function that formulas may call with any number of arguments.
  bool variadic = false;

  /// How many a formula passes.
  [[nodiscard]] int arguments() const { return hidden == HiddenOperand::none ? arity : arity - 1; }
};

/// The functions that a formula may call.
[[nodiscard]] std::span<const Operation> functions();
/// Null if there is none of this name.
[[nodiscard]] const Operation* find_function(std::string_view name);

/// The operator with this symbol; "negate" is the sign and "?:" the conditional.
[[nodiscard]] const Operation& operator_named(std::string_view symbol);

}  // namespace vlasotile::case_file
