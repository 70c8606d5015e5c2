#include "case/formula/separation.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

namespace vlasotile::case_file {
namespace {

/// Each costs two multiply-adds at every point, and a row of coefficients.
constexpr std::size_t most_products = 8;

/// Finds the products of each node from those of its operands, and adds their factors to the
/// expression as new nodes.
class Separator {
 public:
  explicit Separator(Expression expression)
      : expression_(std::move(expression)),
        one_(expression_.add_number(1)),
        zero_(expression_.add_number(0)) {}

  std::optional<std::vector<Product>> separate() && {
    const std::vector<bool> in_use = expression_.nodes_in_use();
    sums_.resize(in_use.size());
    for (std::size_t index = 0; index < in_use.size(); ++index) {
      if (!in_use[index]) continue;
      std::optional<Sum> sum = sum_of(index);
      if (!sum || sum->size() > most_products) return std::nullopt;
      sums_[index] = std::move(*sum);
    }
    std::vector<Product> products;
    for (const Term& term : sums_[expression_.root]) {
      Product& product = products.emplace_back(Product{expression_, expression_});
      product.of_x.root = term.of_x;
      product.of_v.root = term.of_v;
    }
    return products;
  }

 private:
  /// The nodes of two factors.
  struct Term {
    std::size_t of_x;
    std::size_t of_v;
  };
  using Sum = std::vector<Term>;

  std::optional<Sum> sum_of(std::size_t index) {
    const Node node = expression_.nodes[index];
    if (node.is_zero()) return Sum{};
    if (!node.varies_with(Variable::v)) return Sum{{index, one_}};
    if (!node.varies_with(Variable::x)) return Sum{{one_, index}};
    const std::string_view name = node.operation->name;
    const Sum& a = sums_[node.operands[0]];
    const Sum& b = sums_[node.operands[1]];
    if (name == "+") return added(a, b);
    if (name == "-") return added(a, negated(b));
    if (name == "negate") return negated(a);
    if (name == "*") return multiplied(a, b);
    if (name == "/" && b.size() == 1) return by_factors(*node.operation, a, b.front());
    if (name == "&&" && a.size() == 1 && b.size() == 1) {
      return by_factors(*node.operation, a, b.front());
    }
    if (name == "^" && a.size() == 1 && is_whole_number(node.operands[1])) {
      return by_factors(*node.operation, a, {node.operands[1], node.operands[1]});
    }
    if (name == "exp") return exponential(a);
    if ((name == "?:" || name == "where") && a.size() == 1) {
      return chosen(a.front(), b, sums_[node.operands[2]]);
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_whole_number(std::size_t index) const {
    const Node& node = expression_.nodes[index];
    return node.is_constant() && node.value == std::round(node.value);
  }
  [[nodiscard]] bool varies(std::size_t index, Variable variable) const {
    return expression_.nodes[index].varies_with(variable);
  }
  std::size_t apply(std::string_view symbol, std::size_t a, std::size_t b = 0, std::size_t c = 0) {
    return expression_.add(operator_named(symbol), {a, b, c, 0});
  }
  std::size_t times(std::size_t a, std::size_t b) {
    if (a == one_ || b == one_) return a == one_ ? b : a;
    return apply("*", a, b);
  }

  /// Terms that share a factor become one.
  Sum added(Sum sum, const Sum& more) {
    for (const Term& term : more) {
      const auto like = std::ranges::find_if(sum, [&](const Term& other) {
        return other.of_x == term.of_x || other.of_v == term.of_v;
      });
      if (like == sum.end()) {
        sum.push_back(term);
      } else if (like->of_v == term.of_v) {
        like->of_x = apply("+", like->of_x, term.of_x);
      } else {
        like->of_v = apply("+", like->of_v, term.of_v);
      }
    }
    return sum;
  }

  Sum negated(Sum sum) {
    for (Term& term : sum) {
      std::size_t& factor = term.of_x == one_ ? term.of_v : term.of_x;
      factor = apply("negate", factor);
    }
    return sum;
  }

  Sum multiplied(const Sum& a, const Sum& b) {
    Sum sum;
    for (const Term& first : a) {
      for (const Term& second : b) {
        sum = added(sum, {{times(first.of_x, second.of_x), times(first.of_v, second.of_v)}});
      }
    }
    return sum;
  }

  /// For an operation with op(a b, c d) = op(a, c) op(b, d).
  Sum by_factors(const Operation& operation, Sum sum, Term second) {
    for (Term& term : sum) {
      term = {expression_.add(operation, {term.of_x, second.of_x, 0, 0}),
              expression_.add(operation, {term.of_v, second.of_v, 0, 0})};
    }
    return sum;
  }

  /// exp(a + b) = exp(a) exp(b)
  std::optional<Sum> exponential(const Sum& exponent) {
    Term logarithms{zero_, zero_};
    for (const Term& term : exponent) {
      const bool has_v = varies(term.of_v, Variable::v);
      if (has_v && varies(term.of_x, Variable::x)) return std::nullopt;
      std::size_t& logarithm = has_v ? logarithms.of_v : logarithms.of_x;
      logarithm = apply("+", logarithm, times(term.of_x, term.of_v));
    }
    return by_factors(*find_function("exp"), {logarithms}, {zero_, zero_});
  }

  /// A factor is masked, not multiplied, since it may be infinite where it is not chosen.
  std::optional<Sum> chosen(Term condition, Sum if_true, Sum if_false) {
    if (!if_false.empty() && condition.of_x != one_ && condition.of_v != one_) return std::nullopt;
    for (Term& term : if_true) {
      term = {apply("?:", condition.of_x, term.of_x, zero_),
              apply("?:", condition.of_v, term.of_v, zero_)};
    }
    const auto tested = condition.of_x == one_ ? &Term::of_v : &Term::of_x;
    for (Term& term : if_false) term.*tested = apply("?:", condition.*tested, zero_, term.*tested);
    return added(if_true, if_false);
  }

  Expression expression_;
  std::size_t one_;
  std::size_t zero_;
  /// Per node of the given expression.
  std::vector<Sum> sums_;
};

}  // namespace

std::optional<std::vector<Product>> separate(Expression expression) {
  return Separator(std::move(expression)).separate();
}

}  // namespace vlasotile::case_file
