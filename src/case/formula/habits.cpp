#include "case/formula/habits.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "case/formula/operations.hpp"
#include "case/formula/tokens.hpp"

namespace vlasotile::case_file {
namespace {

struct Translation {
  /// Separated by spaces. Names are in lower case, with - for _.
  std::string_view foreign;
  std::string_view ours;
};

constexpr Translation variable_spellings[]{
    {"vx v-x vv vel velocity", "v"}, {"xx pos position", "x"}, {"tt time", "t"}};

constexpr Translation word_operators[]{
    {"and", "&&"}, {"or", "||"}, {"not", "(c) == 0"}, {"lt", "<"},   {"gt", ">"},   {"le", "<="},
    {"ge", ">="},  {"eq", "=="}, {"ne", "!="},        {"true", "1"}, {"false", "0"}};

constexpr Translation foreign_functions[]{
    {"arcsin", "asin"},
    {"arccos", "acos"},
    {"arctan", "atan"},
    {"arctan2", "atan2"},
    {"arcsinh", "asinh"},
    {"arccosh", "acosh"},
    {"arctanh", "atanh"},
    {"fabs absolute", "abs"},
    {"power", "pow"},
    {"square", "(a)^2"},
    {"alog", "log"},
    {"alog10", "log10"},
    {"minimum fmin amin1 dmin1", "min"},
    {"maximum fmax amax1 dmax1", "max"},
    {"clip", "min(max(a, low), high)"},
    {"ceiling", "ceil"},
    {"nint anint rint", "round"},
    {"modulo remainder", "mod"},
    {"rem fmod", "mod, whose result has the sign of the divisor"},
    {"tgamma", "gamma"},
    {"gammaln loggamma log-gamma", "lgamma"},
    {"merge", "where(c, a, b), with the condition first"},
    {"sind cosd tand deg2rad radians", "the angle in radians, as in sin(a*pi/180)"},
    {"logical-and", "a && b"},
    {"logical-or", "a || b"},
    {"ones ones-like", "1"},
    {"zeros zeros-like", "0"},
    {"sinc", "sin(pi*a)/(pi*a)"},
    {"expm1", "exp(a) - 1"},
    {"log1p", "log(1 + a)"},
    {"hypot", "sqrt(a^2 + b^2)"},
    {"normpdf pdf", "maxwellian"},
    {"real dble float double float64 astype", "only its argument, as every number is real"},
    {"rand randn random uniform normal", "noise(seed) or random_modes(seed, first, last)"}};

/// Of one or two tokens. The longer come first.
constexpr Translation foreign_symbols[]{
    {".^", "^"},          {".*", "*"},
    {"./", "/"},          {"~= /= <>", "!="},
    {"//", "floor(a/b)"}, {"&", "&&, or nothing if it continues a line"},
    {"|", "||"},          {"%", "mod(a, b), or nothing if it starts a comment"},
    {"~", "(c) == 0"},    {"!", "(c) == 0, or nothing if it starts a comment"},
    {"[ {", "( and )"},   {"; \\", "nothing"}};

constexpr std::string_view module_names = "np jnp numpy math scipy sp special stats norm sympy std";

bool is_among(std::string_view word, std::string_view words) {
  return fmt::format(" {} ", words).find(fmt::format(" {} ", word)) != std::string::npos;
}

/// Empty if the table lacks the word.
std::string translation_of(std::string_view word, std::span<const Translation> table) {
  for (const auto& [foreign, ours] : table) {
    if (is_among(word, foreign)) return std::string(ours);
  }
  return "";
}

/// Empty if there is none for this name of a function.
std::string our_function_for(const std::string& name) {
  if (find_function(name) != nullptr) return name;
  // Fortran 77 puts a d before the functions of double precision.
  if (name.starts_with('d') && find_function(name.substr(1)) != nullptr) return name.substr(1);
  return translation_of(name, foreign_functions);
}

struct Habit {
  std::string found;
  std::string ours;
  std::size_t tokens = 1;
};

class HabitFinder {
 public:
  HabitFinder(std::string_view text, std::string_view variables, const Definitions& definitions)
      : tokens_(tokens_of(text)), variables_(variables), definitions_(definitions) {}

  Names advice() {
    Names advice;
    while (at_ < tokens_.size()) {
      const std::optional<Habit> habit = habit_here();
      at_ += habit ? habit->tokens : 1;
      if (!habit || habit->ours.empty()) continue;
      const std::string line = fmt::format("for {} write {}", habit->found, habit->ours);
      if (std::ranges::count(advice, line) == 0) advice.push_back(line);
    }
    return advice;
  }

 private:
  /// Empty past the end.
  [[nodiscard]] std::string token(std::size_t ahead = 0) const {
    return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead] : "";
  }

  [[nodiscard]] std::optional<Habit> habit_here() const {
    if (token().ends_with("...")) return Habit{"\"...\"", "nothing"};
    if (starts_name(token()[0])) return in_name();
    return starts_number(token()[0]) && token() != "." ? in_number() : in_symbol();
  }

  [[nodiscard]] std::optional<Habit> in_symbol() const {
    if (token() == "@") return Habit{"@(x, v) ...", "the expression alone"};
    for (const std::size_t count : {2, 1}) {
      const std::string symbol = token() + (count == 2 ? token(1) : "");
      const std::string ours = translation_of(symbol, foreign_symbols);
      if (!ours.empty()) return Habit{in_quotes(symbol), ours, count};
    }
    return std::nullopt;
  }

  /// 2.d0, 1d-3, 1.0_dp, 1_000 and 1.0f each split into a number and a name.
  [[nodiscard]] std::optional<Habit> in_number() const {
    const std::string number = token();
    const std::string suffix = token(1);
    if (suffix.empty() || definitions_.has(suffix)) return std::nullopt;
    const std::string rest = suffix.substr(1);
    const bool has_digits = !rest.empty() && std::ranges::all_of(rest, is_digit);
    if (folded(suffix) == "d" && is_among(token(2), "+ -") && is_digit(token(3)[0])) {
      const std::string exponent = token(2) + token(3);
      return Habit{number + suffix + exponent, number + 'e' + exponent, 4};
    }
    if (folded(suffix)[0] == 'd' && has_digits) {
      return Habit{number + suffix, number + 'e' + rest, 2};
    }
    if (suffix[0] != '_' && suffix != "f") return std::nullopt;
    const bool is_group = has_digits && rest.size() == 3;
    return Habit{number + suffix, is_group ? number + rest : number, 2};
  }

  [[nodiscard]] std::optional<Habit> in_name() const {
    if (definitions_.has(token())) return std::nullopt;
    const std::string name = folded(token());
    if (is_among(name, module_names)) return in_module();
    if (name == "if") return Habit{"a if c else b", "c ? a : b"};
    if (name == "lambda" && token(1) == "x")
      return Habit{"lambda x, v: ...", "the expression alone"};
    if (name == "m-pi") return Habit{token(), "pi"};
    if (const std::string ours = translation_of(name, word_operators); !ours.empty()) {
      const bool is_fortran = at_ > 0 && tokens_[at_ - 1].ends_with('.') && token(1)[0] == '.';
      return Habit{is_fortran ? '.' + token() + '.' : in_quotes(token()), ours,
                   is_fortran && token(1) == "." ? 2U : 1U};
    }
    if (token(1) == "(") {
      if (find_function(name) != nullptr) return std::nullopt;
      return Habit{token(), our_function_for(name)};
    }
    const std::string variable = name.size() == 1 ? name : translation_of(name, variable_spellings);
    // A T is more likely a temperature that has not been defined.
    if (variable == token() || token() == "T" || variables_.find(variable) == std::string::npos) {
      return std::nullopt;
    }
    return Habit{token(), variable};
  }

  /// np.exp, scipy.special.gamma or std::exp.
  [[nodiscard]] std::optional<Habit> in_module() const {
    std::string found = token();
    std::size_t count = 1;
    while (token(count) == "." || token(count) == ":") {
      if (token(count + 1) == ":") found += token(count++);
      found += token(count) + token(count + 1);
      count += 2;
    }
    if (count == 1) return std::nullopt;
    const std::string name = token(count - 1);
    std::string ours = our_function_for(folded(name));
    if (name == "pi" || name == "e") ours = name == "e" ? "exp(1)" : name;
    if (ours.empty()) ours = "the same with simpler functions, as formulas lack this one";
    return Habit{found, ours, count};
  }

  Names tokens_;
  std::size_t at_ = 0;
  std::string_view variables_;
  const Definitions& definitions_;
};

}  // namespace

std::string advice_on_habits(std::string_view text, std::string_view variables,
                             const Definitions& definitions) {
  constexpr std::size_t most_shown = 8;
  Names advice = HabitFinder(text, variables, definitions).advice();
  advice.resize(std::min(advice.size(), most_shown));
  return fmt::format("{}", fmt::join(advice, "; "));
}

}  // namespace vlasotile::case_file
