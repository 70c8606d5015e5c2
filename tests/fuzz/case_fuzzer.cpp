// A libFuzzer target. An input is a case file, then its overrides, each on a line that begins with
// "$ ". Either it is refused with an InputError, or its resolved TOML reads back as the same case.
// An input that begins with "=" is a formula instead: if it is taken, so is its canonical text,
// with the same value.
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>

#include "case/formula/expression.hpp"
#include "tests/case/sample_case.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile {
namespace {

std::optional<Case> parse_unless_refused(std::string input) {
  constexpr std::string_view mark = "\n$ ";
  std::vector<std::string> overrides;
  for (auto at = input.rfind(mark); at != std::string::npos; at = input.rfind(mark)) {
    overrides.insert(overrides.begin(), input.substr(at + mark.size()));
    input.resize(at);
  }
  try {
    return sample::parse(input, overrides);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::uint64_t evaluate(const Formula& formula, const Axis& x) {
  double value = 0;
  FormulaEvaluator(formula, x).evaluate(0.5, x.points - 1, {&value, 1});
  if (!std::isfinite(value) && explain_non_finite(formula, x, x.points - 1, 0.5, 0.5).empty()) {
    throw std::logic_error(formula.text);
  }
  return std::bit_cast<std::uint64_t>(value);
}

void check_formula(const std::string& text) {
  const Formula given{text, "xv", {{{"k", 0.5}}, {{"phi", "k*sech(x)"}}}, "fuzzer"};
  Formula canonical = given;
  try {
    canonical.text = case_file::parse_expression(given).canonical_text;
  } catch (const InputError&) {
    return;
  }
  if (evaluate(given, {}) != evaluate(canonical, {})) throw std::logic_error(canonical.text);
}

void check(const Case& first) {
  const Case second = sample::parse(first.resolved_toml);
  if (second.values != first.values || second.resolved_toml != first.resolved_toml) {
    throw std::logic_error(first.resolved_toml + "\nreads back as\n\n" + second.resolved_toml);
  }
  for (const Species& species : first.species) evaluate(species.initial, first.x);
  if (first.field.external) evaluate(*first.field.external, first.x);
}

}  // namespace
}  // namespace vlasotile

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0 && data[0] == '=') {
    vlasotile::check_formula({data + 1, data + size});
  } else if (const auto setup = vlasotile::parse_unless_refused({data, data + size})) {
    vlasotile::check(*setup);
  }
  return 0;
}
