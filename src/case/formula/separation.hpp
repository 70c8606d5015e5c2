#pragma once

#include <optional>
#include <vector>

#include "case/formula/expression.hpp"

namespace vlasotile::case_file {

/// A factor without v times a factor without x. Either may vary with t.
struct Product {
  Expression of_x;
  Expression of_v;
};

/// An expression as a sum of a few products, if it is built from formulas without v and formulas
/// without x by sums, products, quotients, whole powers of a product, exp and conditions. Their
/// values agree with the expression's to rounding.
[[nodiscard]] std::optional<std::vector<Product>> separate(Expression expression);

}  // namespace vlasotile::case_file
