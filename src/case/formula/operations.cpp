#include "case/formula/operations.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <type_traits>

namespace vlasotile::case_file {
namespace {

template <class Function>
constexpr int arity_of = std::is_invocable_v<Function, double>           ? 1
                         : std::is_invocable_v<Function, double, double> ? 2
                                                                         : 3;

template <class Function>
void apply_along_row(const Operands& operands, double* result, int count) {
  const auto [a, b, c, unused] = operands;
  for (int n = 0; n < count; ++n) {
    if constexpr (arity_of<Function> == 1) {
      result[n] = Function{}(a[n]);
    } else if constexpr (arity_of<Function> == 2) {
      result[n] = Function{}(a[n], b[n]);
    } else {
      result[n] = Function{}(a[n], b[n], c[n]);
    }
  }
}

template <class Function>
constexpr Operation operation(std::string_view name, Function /*stateless*/) {
  return {name, arity_of<Function>, apply_along_row<Function>};
}

constexpr Operation variadic(Operation binary) {
  binary.variadic = true;
  return binary;
}

constexpr Operation with_column(Operation function) {
  function.hidden = HiddenOperand::column;
  return function;
}

/// One step of the SplitMix64 generator.
std::uint64_t scrambled(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// Uniform in [-1, 1), and fixed by the seed and the whole number `index`.
double noise(double seed, double index) {
  // Adding 0 makes -0 the same seed as 0.
  const std::uint64_t stream = scrambled(std::bit_cast<std::uint64_t>(seed + 0.0));
  const auto bits = static_cast<std::uint64_t>(static_cast<std::int64_t>(index));
  return static_cast<double>(scrambled(stream + scrambled(bits)) >> 11U) * 0x1p-52 - 1;
}

/// The sum over m = first .. last of cos(2 pi m turns + phase), where the seed and m fix the phase.
/// The parser has checked that the first three operands are constant.
void sum_random_modes(const Operands& operands, double* result, int count) {
  const auto [seed, first, last, turns] = operands;
  std::fill_n(result, count, 0.0);
  for (auto m = static_cast<int>(std::lround(*first)); m <= std::lround(*last); ++m) {
    // Negative indices keep the phases apart from noise(seed).
    const double phase_in_turns = noise(*seed, -m) / 2;
    for (int n = 0; n < count; ++n) {
      const double angle = m * (turns[n] - std::floor(turns[n])) + phase_in_turns;
      result[n] += std::cos(2 * std::numbers::pi * (angle - std::floor(angle)));
    }
  }
}

/// exp(-(v - u)^2 / (2 s^2)) / (s sqrt(2 pi)), and not a number unless s is positive.
double maxwellian(double v, double drift, double thermal_speed) {
  if (thermal_speed < 0) return NAN;
  const double z = (v - drift) / thermal_speed;
  return std::exp(-z * z / 2) / (thermal_speed * std::sqrt(2 * std::numbers::pi));
}

/// Has the sign of the divisor, as in Python and MATLAB.
double floored_remainder(double a, double divisor) {
  const double rest = std::fmod(a, divisor);
  return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

/// std::lgamma would write a global, and so race with other threads.
double log_gamma(double a) {
  int sign = 0;
  return lgamma_r(a, &sign);
}

double signum(double a) { return a == 0 || std::isnan(a) ? a : std::copysign(1.0, a); }

constexpr std::array operator_table{
    operation("+", [](double a, double b) { return a + b; }),
    operation("-", [](double a, double b) { return a - b; }),
    operation("*", [](double a, double b) { return a * b; }),
    operation("/", [](double a, double b) { return a / b; }),
    operation("^", [](double a, double b) { return b == 2 ? a * a : std::pow(a, b); }),
    operation("<", [](double a, double b) { return a < b; }),
    operation(">", [](double a, double b) { return a > b; }),
    operation("<=", [](double a, double b) { return a <= b; }),
    operation(">=", [](double a, double b) { return a >= b; }),
    operation("==", [](double a, double b) { return a == b; }),
    operation("!=", [](double a, double b) { return a != b; }),
    operation("&&", [](double a, double b) { return a != 0 && b != 0; }),
    operation("||", [](double a, double b) { return a != 0 || b != 0; }),
    operation("negate", [](double a) { return -a; }),
    operation("?:", [](double condition, double a, double b) { return condition != 0 ? a : b; }),
};

// min and max pass a NaN on, so that it is noticed.
constexpr std::array function_table{
    operation("sin", [](double a) { return std::sin(a); }),
    operation("cos", [](double a) { return std::cos(a); }),
    operation("tan", [](double a) { return std::tan(a); }),
    operation("asin", [](double a) { return std::asin(a); }),
    operation("acos", [](double a) { return std::acos(a); }),
    operation("atan", [](double a) { return std::atan(a); }),
    operation("atan2", [](double a, double b) { return std::atan2(a, b); }),
    operation("sinh", [](double a) { return std::sinh(a); }),
    operation("cosh", [](double a) { return std::cosh(a); }),
    operation("tanh", [](double a) { return std::tanh(a); }),
    operation("sech", [](double a) { return 1 / std::cosh(a); }),
    operation("asinh", [](double a) { return std::asinh(a); }),
    operation("acosh", [](double a) { return std::acosh(a); }),
    operation("atanh", [](double a) { return std::atanh(a); }),
    operation("exp", [](double a) { return std::exp(a); }),
    operation("log", [](double a) { return std::log(a); }),
    operation("ln", [](double a) { return std::log(a); }),
    operation("log2", [](double a) { return std::log2(a); }),
    operation("log10", [](double a) { return std::log10(a); }),
    operation("sqrt", [](double a) { return std::sqrt(a); }),
    operation("pow", [](double a, double b) { return std::pow(a, b); }),
    operation("erf", [](double a) { return std::erf(a); }),
    operation("erfc", [](double a) { return std::erfc(a); }),
    operation("gamma", [](double a) { return std::tgamma(a); }),
    operation("lgamma", [](double a) { return log_gamma(a); }),
    operation("abs", [](double a) { return std::abs(a); }),
    operation("sign", [](double a) { return signum(a); }),
    operation("heaviside", [](double a) { return (1 + signum(a)) / 2; }),
    operation("mod", [](double a, double b) { return floored_remainder(a, b); }),
    operation("where", [](double condition, double a, double b) { return condition != 0 ? a : b; }),
    operation("floor", [](double a) { return std::floor(a); }),
    operation("ceil", [](double a) { return std::ceil(a); }),
    operation("round", [](double a) { return std::round(a); }),
    variadic(operation("min", [](double a, double b) { return a < b || std::isnan(a) ? a : b; })),
    variadic(operation("max", [](double a, double b) { return a > b || std::isnan(a) ? a : b; })),
    operation("maxwellian", [](double v, double u, double s) { return maxwellian(v, u, s); }),
    with_column(operation("noise", [](double seed, double column) { return noise(seed, column); })),
    Operation{"random_modes", 4, sum_random_modes, HiddenOperand::turns},
};

}  // namespace

std::span<const Operation> functions() { return function_table; }

const Operation* find_function(std::string_view name) {
  const auto* found = std::ranges::find(function_table, name, &Operation::name);
  return found == function_table.end() ? nullptr : found;
}

const Operation& operator_named(std::string_view symbol) {
  const auto* found = std::ranges::find(operator_table, symbol, &Operation::name);
  assert(found != operator_table.end());
  return *found;
}

}  // namespace vlasotile::case_file
