// Dijkstra's shunting-yard algorithm. Operators wait on a stack until an operator that binds less
// tightly arrives, so even 2000 nested parentheses need no recursion.
#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <sstream>
#include <utility>

#include "case/formula/expression.hpp"
#include "case/limits.hpp"

namespace vlasotile::case_file {
namespace {

/// From the loosest to the tightest. A bracket is an open "(", or a "?" that has no ":" yet.
enum class Precedence { bracket, conditional, either, both, comparison, sum, product, power };

/// A sign binds like a product: -v^2 is -(v^2), and 2^-x*8 is (2^-x)*8.
constexpr Precedence sign_precedence = Precedence::product;

constexpr std::pair<std::string_view, Precedence> binary_operators[]{
    {"||", Precedence::either},     {"&&", Precedence::both},       {"<", Precedence::comparison},
    {">", Precedence::comparison},  {"<=", Precedence::comparison}, {">=", Precedence::comparison},
    {"==", Precedence::comparison}, {"!=", Precedence::comparison}, {"+", Precedence::sum},
    {"-", Precedence::sum},         {"*", Precedence::product},     {"/", Precedence::product},
    {"^", Precedence::power}};

constexpr std::string_view unpaired_conditional = "? and : do not pair up; write c ? a : b";
constexpr std::string_view unpaired_parentheses =
    "the parentheses do not pair up; add or remove one";

constexpr bool starts_name(char c) { return is_letter(c) || c == '_'; }
constexpr bool starts_number(char c) { return is_digit(c) || c == '.'; }

/// The length of the name, number, operator or run of non-ASCII bytes that `text` begins with.
std::size_t token_length(std::string_view text) {
  const auto end_of = [text](std::size_t at, auto belongs) {
    while (at < text.size() && belongs(text[at])) ++at;
    return at;
  };
  if (starts_name(text[0])) return end_of(0, is_name_character);
  if (!is_ascii(text[0])) return end_of(0, [](char c) { return !is_ascii(c); });
  if (starts_number(text[0])) {
    const std::size_t mantissa = end_of(0, starts_number);
    if (text.find_first_of("eE", mantissa) != mantissa) return mantissa;
    const bool has_sign = text.find_first_of("+-", mantissa) == mantissa + 1;
    const std::size_t digits = mantissa + (has_sign ? 2 : 1);
    const std::size_t end = end_of(digits, is_digit);
    return end > digits ? end : mantissa;
  }
  for (const std::string_view pair : {"**", "<=", ">=", "==", "!=", "&&", "||"}) {
    if (text.starts_with(pair)) return 2;
  }
  return 1;
}

/// Splits any text into names, numbers, symbols and runs of non-ASCII bytes. ** becomes ^.
Names tokens_of(std::string_view text) {
  Names tokens;
  for (text = trimmed(text); !text.empty();) {
    const std::string_view token = text.substr(0, token_length(text));
    tokens.emplace_back(token == "**" ? "^" : token);
    text = trimmed(text.substr(token.size()));
  }
  return tokens;
}

bool is_name_or_number(std::string_view token) {
  return !token.empty() && (starts_name(token[0]) || starts_number(token[0]));
}

bool is_ordering(const Operation* operation) {
  return operation != nullptr && (operation->name[0] == '<' || operation->name[0] == '>');
}

class Parser {
 public:
  Parser(std::string_view text, std::string_view other_variable, const Constants& constants,
         std::string_view origin)
      : tokens_(tokens_of(text)),
        other_variable_(other_variable),
        constants_(constants),
        origin_(origin) {
    expression_.nodes = {
        {.varies_with_x = true}, {.varies_with_x = true}, {.varies_with_other = true}};
    for (const std::string& token : tokens_) expression_.canonical_text += token;
  }

  Expression parse() && {
    if (tokens_.empty()) refuse(origin_, "the formula is empty; write a number or a formula");
    std::ranges::for_each(tokens_, [&](const std::string& token) { check_symbol(token); });
    for (read_operand(); !peek().empty(); read_operand()) read_operator();
    apply_waiting(Precedence::conditional);
    if (!waiting_.empty()) refuse_unpaired('(');
    expression_.root = operands_.back();
    return std::move(expression_);
  }

 private:
  /// An operator whose last operand is still being read, or a bracket.
  struct Waiting {
    Precedence precedence = Precedence::bracket;
    /// The operator, or the function that a "(" calls. Null for other brackets and the sign +.
    const Operation* operation = nullptr;
    char bracket = 0;
    int arguments = 1;
  };

  /// The next token; empty at the end.
  [[nodiscard]] std::string_view peek() const {
    return next_ < tokens_.size() ? tokens_[next_] : std::string_view();
  }
  bool accept(std::string_view token) {
    const bool matches = peek() == token;
    if (matches) ++next_;
    return matches;
  }

  /// Reads a number or a name, with the signs, functions and parentheses around it.
  void read_operand() {
    for (bool has_value = false; !has_value;) {
      if (accept("-")) {
        waiting_.push_back({sign_precedence, &operator_named("negate")});
      } else if (accept("+")) {
        waiting_.push_back({sign_precedence});
      }
      if (accept("(")) {
        waiting_.push_back({.bracket = '('});
        continue;
      }
      if (!is_name_or_number(peek())) refuse_next_token();
      const std::string& token = tokens_[next_++];
      has_value = starts_number(token[0]) ? read_number(token) : read_name(token);
    }
    while (accept(")")) close_parenthesis();
  }

  /// Reads what stands between two operands.
  void read_operator() {
    const auto* binary =
        std::ranges::find(binary_operators, peek(), [](auto op) { return op.first; });
    if (binary != std::end(binary_operators)) {
      const auto [symbol, precedence] = *binary;
      ++next_;
      if (symbol == "*" && peek() == "*") refuse(origin_, "\"* *\" is no operator; write * or **");
      // Powers group from the right, and all the others from the left.
      if (precedence != Precedence::power) apply_waiting(precedence);
      waiting_.push_back({precedence, &operator_named(symbol)});
    } else if (accept("?")) {
      apply_waiting(Precedence::either);
      waiting_.push_back({.bracket = '?'});
    } else if (accept(":")) {
      close_bracket('?');
      waiting_.push_back({Precedence::conditional, &operator_named("?:")});
    } else if (accept(",")) {
      apply_waiting(Precedence::conditional);
      if (waiting_.empty() || waiting_.back().operation == nullptr) refuse_comma();
      ++waiting_.back().arguments;
    } else {
      refuse(origin_, fmt::format("an operator is missing between {} and {}; write * to multiply",
                                  in_quotes(tokens_[next_ - 1]), in_quotes(peek())));
    }
  }

  /// A stream rounds a number that is too small to zero, where std::from_chars would refuse it.
  bool read_number(const std::string& token) {
    std::istringstream stream(token);
    stream.imbue(std::locale::classic());
    double value = 0;
    if (!(stream >> value) || !stream.eof()) {
      refuse_text("a number is malformed or too large; write it as in 1.5e-3");
    }
    push({.value = value});
    return true;
  }

  /// True for a constant or a variable, and false for a function, whose arguments come next.
  bool read_name(const std::string& name) {
    const bool called = accept("(");
    const auto function = std::ranges::find(functions(), name, &Operation::name);
    if (const auto constant = constants_.find(name); constant != constants_.end()) {
      if (called && function != functions().end()) {
        refuse(origin_,
               fmt::format("the constant {} hides the function of that name; rename the constant",
                           in_quotes(name)));
      }
      push({.value = constant->second});
    } else if (name == "pi") {
      push({.value = std::numbers::pi});
    } else if (!other_variable_.empty() && (name == "x" || name == other_variable_)) {
      operands_.push_back(name == "x" ? Expression::x : Expression::other);
    } else if (function != functions().end()) {
      if (!called) refuse(origin_, fmt::format("{0} is a function; write {0}(...)", name));
      open_call(*function);
      return false;
    } else {
      refuse_name(name, called);
    }
    if (called) {
      refuse(origin_, fmt::format("{0} is not a function; write {0}*(...) to multiply", name));
    }
    return true;
  }

  void open_call(const Operation& function) {
    if (function.takes_column && other_variable_.empty()) {
      refuse(origin_, fmt::format("{} varies with x, but one number is expected here; use it in an "
                                  "initial state or an external field",
                                  function.name));
    }
    if (peek() == ")") refuse_text("a function has no arguments; write them in its parentheses");
    waiting_.push_back({.operation = &function, .bracket = '('});
  }

  /// Applies the operators within the innermost bracket, and returns that bracket.
  Waiting close_bracket(char expected) {
    apply_waiting(Precedence::conditional);
    if (waiting_.empty() || waiting_.back().bracket != expected) refuse_unpaired(expected);
    const Waiting bracket = waiting_.back();
    waiting_.pop_back();
    return bracket;
  }

  void close_parenthesis() {
    const Waiting call = close_bracket('(');
    if (call.operation == nullptr) return;
    const Operation& function = *call.operation;
    const int given = call.arguments;
    const int expected = function.arity - (function.takes_column ? 1 : 0);
    if (given < expected || (given > expected && !function.variadic)) {
      refuse(origin_,
             fmt::format("{} takes {}{} argument{}, not {}{}", function.name,
                         function.variadic ? "at least " : "", expected, expected == 1 ? "" : "s",
                         given, given > expected ? "; for a decimal comma write a point" : ""));
    }
    if (function.takes_column) operands_.push_back(Expression::column);
    // min(a, b, c) is min(a, min(b, c)).
    for (int n = expected; n <= given; ++n) apply(function);
  }

  /// Applies the waiting operators that bind at least as tightly as `loosest`.
  void apply_waiting(Precedence loosest) {
    for (; !waiting_.empty() && waiting_.back().precedence >= loosest; waiting_.pop_back()) {
      if (waiting_.back().operation != nullptr) apply(*waiting_.back().operation);
    }
  }

  /// Replaces the last operands with the operation's node, which is evaluated now if it is
  /// constant.
  void apply(const Operation& operation) {
    Node node{.operation = &operation};
    Operands values{};
    for (int n = operation.arity - 1; n >= 0; --n) {
      node.operands[n] = operands_.back();
      operands_.pop_back();
      const Node& operand = expression_.nodes[node.operands[n]];
      node.varies_with_x |= operand.varies_with_x;
      node.varies_with_other |= operand.varies_with_other;
      values[n] = &operand.value;
    }
    if (is_ordering(&operation) && is_ordering(expression_.nodes[node.operands[0]].operation)) {
      refuse(origin_, "comparisons do not chain; for a < b < c write a < b && b < c");
    }
    if (node.is_constant()) operation.apply(values, &node.value, 1);
    push(node);
  }

  void push(const Node& node) {
    operands_.push_back(expression_.nodes.size());
    expression_.nodes.push_back(node);
  }

  void check_symbol(const std::string& token) const {
    if (is_name_or_number(token)) return;
    if (token == "=") refuse(origin_, "a formula cannot assign with \"=\"; write == to compare");
    if (!is_ascii(token[0])) {
      refuse(origin_, fmt::format("{} is not ASCII; retype it with plain letters and signs",
                                  in_quotes(token)));
    }
    if (token.size() == 1 && token.find_first_of("+-*/^<>?:(),") != 0) {
      refuse(origin_, fmt::format("{} has no meaning in a formula; use + - * / ^ ( ), comparisons, "
                                  "&&, || or c ? a : b",
                                  in_quotes(token)));
    }
  }

  [[noreturn]] void refuse_name(const std::string& name, bool called) const {
    if (name == "x" || name == "v" || name == "t") {
      refuse(origin_,
             fmt::format("the variable {} cannot be used here; {}", name,
                         other_variable_.empty()
                             ? "a number may use only constants and pi"
                             : fmt::format("this is a formula in x and {}", other_variable_)));
    }
    Names valid;
    if (called) {
      for (const Operation& function : functions()) valid.emplace_back(function.name);
      refuse(origin_, fmt::format("unknown function {}; {}", in_quotes(name),
                                  suggestion_or(name, valid, "use " + listed(valid, " or "))));
    }
    for (const auto& constant : constants_) valid.push_back(constant.first);
    valid.emplace_back("pi");
    if (!other_variable_.empty()) valid.insert(valid.end(), {"x", std::string(other_variable_)});
    refuse(origin_, fmt::format("unknown name {}; {}", in_quotes(name),
                                suggestion_or(
                                    name, valid,
                                    name == "e" ? "write exp(1)" : "define it under [constants]")));
  }

  [[noreturn]] void refuse_comma() const {
    refuse(origin_, fmt::format("{} has a comma outside a function's arguments; for a decimal "
                                "comma write a point, as in 1.5",
                                in_quotes(expression_.canonical_text)));
  }

  [[noreturn]] void refuse_unpaired(char expected) const {
    const bool conditional =
        expected == '?' || (!waiting_.empty() && waiting_.back().bracket == '?');
    refuse_text(conditional ? unpaired_conditional : unpaired_parentheses);
  }

  [[noreturn]] void refuse_next_token() const {
    if (peek().empty()) refuse_text("it ends too soon; complete it");
    refuse_text(
        fmt::format("{} is out of place; look for a missing or extra term", in_quotes(peek())));
  }

  [[noreturn]] void refuse_text(std::string_view cause) const {
    refuse(origin_, fmt::format("cannot read the formula {}: {}",
                                in_quotes(expression_.canonical_text), cause));
  }

  Names tokens_;
  std::size_t next_ = 0;
  std::string_view other_variable_;
  const Constants& constants_;
  std::string_view origin_;
  Expression expression_;
  /// The nodes that no operation has taken as an operand yet.
  std::vector<std::size_t> operands_;
  std::vector<Waiting> waiting_;
};

}  // namespace

Names names_in(std::string_view text) {
  Names names = tokens_of(text);
  std::erase_if(names, [](const std::string& token) { return !starts_name(token[0]); });
  return names;
}

Expression parse_expression(std::string_view text, std::string_view other_variable,
                            const Constants& constants, std::string_view origin) {
  if (text.size() > case_limits::formula_characters) {
    refuse(origin, fmt::format("the formula has {} characters, and the limit is {}; move parts of "
                               "it to [constants]",
                               text.size(), case_limits::formula_characters));
  }
  return Parser(text, other_variable, constants, origin).parse();
}

}  // namespace vlasotile::case_file
