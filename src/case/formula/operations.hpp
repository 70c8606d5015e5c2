#pragma once

#include <array>
#include <span>
#include <string_view>

namespace vlasotile::case_file {

/// A row of values for each argument. Entries past the operation's arity are not read.
using Operands = std::array<const double*, 3>;

/// An operator or a function of formulas, applied along a row.
struct Operation {
  std::string_view name;
  int arity;
  /// result[n] depends on element n of each operand alone.
  void (*apply)(const Operands& operands, double* result, int count);
  /// The column index is passed as a hidden last operand, as for noise(seed).
  bool takes_column = false;
  /// A binary function that formulas may call with any number of arguments.
  bool variadic = false;
};

/// The functions that a formula may call.
[[nodiscard]] std::span<const Operation> functions();

/// The operator with this symbol; "negate" is the sign and "?:" the conditional.
[[nodiscard]] const Operation& operator_named(std::string_view symbol);

}  // namespace vlasotile::case_file
