#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "grid/axis.hpp"

namespace vlasotile {

struct NamedFormula {
  std::string name;
  std::string text;
};

/// The [constants] and [functions] of a case.
struct Definitions {
  std::map<std::string, double> constants;
  /// Each uses only those before it.
  std::vector<NamedFormula> functions = {};

  [[nodiscard]] bool has(const std::string& name) const {
    return constants.contains(name) || std::ranges::count(functions, name, &NamedFormula::name) > 0;
  }
};

/// A checked formula in x and one other variable: v for an initial state, t for a drive.
struct Formula {
  std::string text = "0";
  std::string variables = "xt";
  Definitions definitions;
  /// Prefix for error messages, such as "landau.toml:14: species.electrons.initial".
  std::string origin;
};

/// Evaluates a formula along x. One evaluator serves one thread.
class FormulaEvaluator {
 public:
  FormulaEvaluator(const Formula& formula, const Axis& x);
  FormulaEvaluator(FormulaEvaluator&&) noexcept;
  FormulaEvaluator& operator=(FormulaEvaluator&&) noexcept;
  ~FormulaEvaluator();

  /// values[n] = formula(x.centre(first_column + n), other). A value's bits depend on its column
  /// and on `other` alone. Neither throws nor allocates.
  void evaluate(double other, int first_column, std::span<double> values) noexcept;
  [[nodiscard]] double value_at(double other, int column) noexcept {
    double value = 0;
    evaluate(other, column, {&value, 1});
    return value;
  }

 private:
  struct Program;
  std::unique_ptr<Program> program_;
};

/// 0, and the values of the formula's constant parts with either sign.
[[nodiscard]] std::vector<double> constants_in(const Formula& formula);

/// Names the operation that makes a formula infinite or not a number at a point, and the remedy.
[[nodiscard]] std::string explain_non_finite(const Formula& formula, const Axis& x, int column,
                                             double other);

}  // namespace vlasotile
