// muparser turns the text into reverse Polish notation, from which the nodes are built. Its own
// evaluator is not used, since that repeats the whole formula at every point.
#include "case/expression.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <numbers>
#include <span>
#include <stdexcept>
#include <utility>

#include "case/limits.hpp"

namespace vlasotile::case_file {
namespace {

constexpr std::string_view unpaired_conditional = "? and : do not pair up; write c ? a : b";
constexpr std::string_view unpaired_parentheses =
    "the parentheses do not pair up; add or remove one";

bool starts_name(char c) { return is_letter(c) || c == '_'; }
bool starts_number(char c) { return is_digit(c) || c == '.'; }
bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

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

Names tokens_of(std::string_view text) {
  Names tokens;
  for (text = trimmed(text); !text.empty();) {
    const std::string_view token = text.substr(0, token_length(text));
    tokens.emplace_back(token == "**" ? "^" : token);
    text = trimmed(text.substr(token.size()));
  }
  return tokens;
}

const Operation* function_named(std::string_view name) {
  const auto found = std::ranges::find(functions(), name, &Operation::name);
  return found == functions().end() ? nullptr : &*found;
}

std::string_view symbol_of(mu::ECmdCode code) {
  switch (code) {
    case mu::cmLE:
      return "<=";
    case mu::cmGE:
      return ">=";
    case mu::cmNEQ:
      return "!=";
    case mu::cmEQ:
      return "==";
    case mu::cmLT:
      return "<";
    case mu::cmGT:
      return ">";
    case mu::cmADD:
      return "+";
    case mu::cmSUB:
      return "-";
    case mu::cmMUL:
      return "*";
    case mu::cmDIV:
      return "/";
    case mu::cmPOW:
      return "^";
    case mu::cmLAND:
      return "&&";
    case mu::cmLOR:
      return "||";
    case mu::cmENDIF:
      return "?:";
    default:
      throw std::logic_error("muparser produced an unknown instruction");
  }
}

bool is_ordering(const Operation* operation) {
  return operation != nullptr && (operation->name[0] == '<' || operation->name[0] == '>');
}

class ExpressionBuilder {
 public:
  ExpressionBuilder(std::string_view other_variable, const Constants& constants,
                    std::string_view origin)
      : other_variable_(other_variable), constants_(&constants), origin_(origin) {
    expression_.nodes = {
        {.varies_with_x = true}, {.varies_with_x = true}, {.varies_with_other = true}};
    parser_.ClearFun();
    parser_.ClearConst();
    parser_.EnableOptimizer(false);
  }

  Expression build(std::string_view text) && {
    if (text.size() > case_limits::formula_characters) {
      refuse(origin_, fmt::format("the formula has {} characters, and the limit is {}; move parts "
                                  "of it to [constants]",
                                  text.size(), case_limits::formula_characters));
    }
    try {
      declare_tokens(tokens_of(text));
      check_nesting();
      parser_.SetExpr(expression_.canonical_text);
      parser_.Eval();  // muparser parses on the first evaluation.
    } catch (const mu::ParserError& error) {
      explain(error);
    }
    const mu::ParserByteCode& code = parser_.GetByteCode();
    for (const mu::SToken& instruction : std::span(code.GetBase(), code.GetSize())) {
      translate(instruction);
    }
    expression_.root = stack_.back();
    return std::move(expression_);
  }

 private:
  /// Refuses what muparser would misread or explain badly, and tells it of the names in use.
  void declare_tokens(const Names& tokens) {
    if (tokens.empty()) refuse(origin_, "the formula is empty; write a number or a formula");
    const auto is_word = [](const std::string& token) {
      return starts_name(token[0]) || starts_number(token[0]);
    };
    for (std::size_t n = 0; n < tokens.size(); ++n) {
      const std::string& token = tokens[n];
      const std::string next = n + 1 < tokens.size() ? tokens[n + 1] : " ";
      if (starts_name(token[0])) {
        declare_name(token, next == "(");
      } else if (!starts_number(token[0])) {
        check_symbol(token);
      }
      const bool ends_value = is_word(token) || token == ")";
      if (ends_value && (is_word(next) || (next == "(" && !starts_name(token[0])))) {
        refuse(origin_, fmt::format("an operator is missing between {} and {}; write * to multiply",
                                    in_quotes(token), in_quotes(next)));
      }
      expression_.canonical_text += token;
      // Joined, the two would be read as the operator **.
      if (token == "*" && next == "*") refuse(origin_, "\"* *\" is no operator; write * or **");
    }
  }

  /// muparser lets ? and : pair up across a parenthesis or a comma.
  void check_nesting() const {
    std::string open;
    const auto close = [&](char opener) {
      if (!open.ends_with(opener)) {
        refuse_text(opener == '?' || open.ends_with('?') ? unpaired_conditional
                                                         : unpaired_parentheses);
      }
      open.pop_back();
    };
    for (const char c : expression_.canonical_text) {
      if (c == '(' || c == '?') open += c;
      if (c == ')') close('(');
      if (c == ':') close('?');
      if (c == ',' && !open.ends_with('(')) refuse_comma();
    }
    if (!open.empty())
      refuse_text(open.ends_with('?') ? unpaired_conditional : unpaired_parentheses);
  }

  void check_symbol(const std::string& token) const {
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

  void declare_name(const std::string& name, bool called) {
    const Operation* function = function_named(name);
    if (const auto constant = constants_->find(name); constant != constants_->end()) {
      if (called && function != nullptr) {
        refuse(origin_, fmt::format("the constant {} hides the function of that name; rename the "
                                    "constant",
                                    in_quotes(name)));
      }
      parser_.DefineConst(name, constant->second);
    } else if (name == "pi") {
      parser_.DefineConst(name, std::numbers::pi);
    } else if (!other_variable_.empty() && (name == "x" || name == other_variable_)) {
      parser_.DefineVar(name, name == "x" ? &x_ : &other_);
    } else if (function != nullptr) {
      if (!called) refuse(origin_, fmt::format("{0} is a function; write {0}(...)", name));
      declare_function(*function);
      return;
    } else {
      refuse_name(name, called);
    }
    if (called) {
      refuse(origin_, fmt::format("{0} is not a function; write {0}*(...) to multiply", name));
    }
  }

  /// The callback is a stand-in that takes any arguments; its user data identifies the function.
  void declare_function(const Operation& function) {
    if (function.takes_column && other_variable_.empty()) {
      refuse(origin_, fmt::format("{} varies with x, but one number is expected here; use it in an "
                                  "initial state or an external field",
                                  function.name));
    }
    const mu::multfun_userdata_type stand_in = [](void*, const double*, int) { return 0.0; };
    const auto entry = called_.try_emplace(function.name, &function).first;
    parser_.DefineFunUserData(std::string(function.name), stand_in,
                              static_cast<void*>(&entry->second));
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
                                  nearest_or(name, valid, "use " + listed(valid, " or "))));
    }
    for (const auto& constant : *constants_) valid.push_back(constant.first);
    valid.emplace_back("pi");
    if (!other_variable_.empty()) valid.insert(valid.end(), {"x", std::string(other_variable_)});
    refuse(origin_,
           fmt::format("unknown name {}; {}", in_quotes(name),
                       nearest_or(name, valid,
                                  name == "e" ? "write exp(1)" : "define it under [constants]")));
  }

  [[noreturn]] void refuse_comma() const {
    refuse(origin_,
           fmt::format("{} has a comma outside a function's arguments; for a decimal comma "
                       "write a point, as in 1.5",
                       in_quotes(expression_.canonical_text)));
  }

  [[noreturn]] void refuse_text(std::string_view cause) const {
    refuse(origin_, fmt::format("cannot read the formula {}: {}",
                                in_quotes(expression_.canonical_text), cause));
  }

  [[noreturn]] void explain(const mu::ParserError& error) const {
    switch (error.GetCode()) {
      case mu::ecUNEXPECTED_ARG:
        refuse_comma();
      case mu::ecUNEXPECTED_EOF:
        refuse_text("it ends too soon; complete it");
      case mu::ecTOO_FEW_PARAMS:
        refuse_text("a function has no arguments; write them in its parentheses");
      case mu::ecUNASSIGNABLE_TOKEN:
        refuse_text("a number is malformed or too large; write it as in 1.5e-3");
      default:
        refuse_text(fmt::format("{} is out of place; look for a missing or extra term",
                                in_quotes(trimmed(error.GetToken()))));
    }
  }

  void translate(const mu::SToken& instruction) {
    switch (instruction.Cmd) {
      case mu::cmVAL:
        push({.value = instruction.Val.data2});
        break;
      case mu::cmVAR:
        stack_.push_back(instruction.Val.ptr == &x_ ? Expression::x : Expression::other);
        break;
      case mu::cmFUNC:
        translate_call(instruction.Fun.cb, std::abs(instruction.Fun.argc));
        break;
      case mu::cmIF:  // Both branches are evaluated, and cmENDIF selects one.
      case mu::cmELSE:
      case mu::cmEND:
        break;
      default:
        apply(operator_named(symbol_of(instruction.Cmd)));
    }
  }

  void translate_call(const mu::generic_callable_type& callback, int arguments) {
    if (callback._pUserData == nullptr) {  // One of muparser's own: the sign + or -.
      if (callback.call_fun<1>(1.0) < 0) apply(operator_named("negate"));
      return;
    }
    const Operation& function = **static_cast<const Operation* const*>(callback._pUserData);
    const int expected = function.arity - (function.takes_column ? 1 : 0);
    if (arguments < expected || (arguments > expected && !function.variadic)) {
      refuse(origin_,
             fmt::format("{} takes {}{} argument{}, not {}{}", function.name,
                         function.variadic ? "at least " : "", expected, expected == 1 ? "" : "s",
                         arguments,
                         arguments > expected ? "; for a decimal comma write a point" : ""));
    }
    if (function.takes_column) stack_.push_back(Expression::column);
    for (int n = expected; n <= arguments; ++n) apply(function);
  }

  /// Replaces the operands on top of the stack with the operation's node.
  void apply(const Operation& operation) {
    Node node{.operation = &operation};
    Operands values{};
    for (int n = operation.arity - 1; n >= 0; --n) {
      if (stack_.empty()) refuse(origin_, "an operator of the formula lacks a term; complete it");
      node.operands[n] = stack_.back();
      stack_.pop_back();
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
    stack_.push_back(expression_.nodes.size());
    expression_.nodes.push_back(node);
  }

  std::string_view other_variable_;
  const Constants* constants_;
  std::string_view origin_;
  mu::Parser parser_;
  /// muparser knows a variable by its address.
  double x_ = 0;
  double other_ = 0;
  /// What muparser's user data points to, which may not be const.
  std::map<std::string_view, const Operation*> called_;
  Expression expression_;
  std::vector<std::size_t> stack_;
};

}  // namespace

Expression parse_expression(std::string_view text, std::string_view other_variable,
                            const Constants& constants, std::string_view origin) {
  return ExpressionBuilder(other_variable, constants, origin).build(text);
}

Names names_in(std::string_view text) {
  Names names = tokens_of(text);
  std::erase_if(names, [](const std::string& token) { return !starts_name(token[0]); });
  return names;
}

}  // namespace vlasotile::case_file
