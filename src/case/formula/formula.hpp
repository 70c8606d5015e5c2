#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "grid/axis.hpp"

namespace vlasotile {

/// A checked formula in x and one other variable: v for an initial state, t for a drive.
struct Formula {
  std::string text = "0";
  std::string other_variable = "t";
  std::map<std::string, double> constants;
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

 private:
  struct Program;
  std::unique_ptr<Program> program_;
};

}  // namespace vlasotile
