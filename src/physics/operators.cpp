#include "physics/operators.hpp"

#include <algorithm>
#include <stdexcept>

namespace vlasotile {

double OperatorList::sum(double Operator::* time) const {
  double total = 0;
  for (const Operator& one : operators_) total += one.*time;
  return total;
}

MomentSet OperatorList::needs() const {
  MomentSet moments;
  for (const Operator& one : operators_) moments = moments | one.needs;
  return moments;
}

AdvectionKernel OperatorList::kernel() const {
  using Kind = Operator::Kind;
  const auto is = [&](std::initializer_list<Kind> kinds) {
    return std::ranges::equal(operators_, kinds, {}, &Operator::kind);
  };
  if (is({Kind::unsplit})) return AdvectionKernel::unsplit;
  if (is({Kind::kick, Kind::drift}) || is_one_kick() || empty()) return AdvectionKernel::kick_drift;
  throw std::logic_error("no kernel fuses this list of operators");
}

OperatorList OperatorList::scaled(double factor) const {
  OperatorList result = *this;
  for (Operator& one : result.operators_) {
    one.time_in_x *= factor;
    one.time_in_v *= factor;
    one.time_in_later_field *= factor;
  }
  return result;
}

OperatorList OperatorList::followed_by(const OperatorList& later) const {
  OperatorList result = *this;
  std::vector<Operator>& all = result.operators_;
  for (const Operator& next : later.operators_) {
    if (!all.empty() && all.back().kind == Operator::Kind::kick && next.kind == all.back().kind) {
      all.back().time_in_v += next.time_in_v;
    } else {
      all.push_back(next);
    }
  }
  return result;
}

}  // namespace vlasotile
