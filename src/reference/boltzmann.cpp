#include "reference/boltzmann.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/array_reductions.hpp"
#include "physics/boltzmann_electrons.hpp"

namespace vlasotile::reference {
namespace {

/// A quantity with its derivatives by the values of the state, so that the equations need be
/// written only once.
struct Linearised {
  double value = 0;
  std::map<int, double> slopes = {};

  friend Linearised operator*(double factor, Linearised term) {
    term.value *= factor;
    for (auto& [place, slope] : term.slopes) slope *= factor;
    return term;
  }
  friend Linearised operator+(Linearised sum, const Linearised& term) {
    sum.value += term.value;
    for (const auto& [place, slope] : term.slopes) sum.slopes[place] += slope;
    return sum;
  }
  friend Linearised operator-(Linearised sum, const Linearised& term) {
    return std::move(sum) + -1 * term;
  }
};

class NumerovEquations {
 public:
  NumerovEquations(const Case& setup, double density, std::span<const double> rho,
                   std::span<const double> state)
      : setup_(setup),
        model_(setup.boltzmann.value()),
        density_(density),
        rho_(rho),
        state_(state),
        points_(setup.x.points),
        h_(setup.x.spacing()) {}

  /// One for each value of the state, which is 0 at the solution.
  [[nodiscard]] std::vector<Linearised> residuals(const PerSide<WallCondition>& walls) const {
    std::vector<Linearised> all{of_wall(left_side, walls[left_side])};
    for (int i = 0; i < points_; ++i) {
      all.push_back((phi(i - 1) - phi(i)) + (phi(i + 1) - phi(i)) +
                    h_ * h_ / 12 * (r(i - 1) + 10 * r(i) + r(i + 1)));
    }
    all.push_back(of_wall(right_side, walls[right_side]));
    return all;
  }

  [[nodiscard]] double field(int i) const {
    return -(phi(i + 1) - phi(i - 1)).value / (2 * h_) - h_ * (r(i + 1) - r(i - 1)).value / 12;
  }
  [[nodiscard]] Linearised inward_field(int side) const {
    const int cell = side * (points_ - 1);
    return 2 / h_ * (unknown(place_of(side)) - phi(cell)) - h_ / 4 * r(cell);
  }

 private:
  [[nodiscard]] int place_of(int side) const { return side * (points_ + 1); }
  [[nodiscard]] Linearised unknown(int place) const { return {state_[place], {{place, 1}}}; }
  [[nodiscard]] Linearised electrons(int place) const {
    const double value = electron_density(model_, density_, state_[place]);
    return {value,
            {{place,
              (model_.model == BoltzmannModel::linear ? density_ : value) / model_.temperature}}};
  }
  /// The column whose image a ghost's r is.
  [[nodiscard]] int column_for(int i) const {
    return setup_.walls ? std::clamp(i, 0, points_ - 1) : column_of(i, points_);
  }
  [[nodiscard]] Linearised r(int i) const {
    return setup_.field.coupling * (Linearised{rho_[column_for(i)]} - electrons(column_for(i) + 1));
  }
  [[nodiscard]] Linearised phi(int i) const {
    Linearised inside = unknown(column_for(i) + 1);
    if (!setup_.walls || i == column_for(i)) return inside;
    return 2 * unknown(i + 1) - inside - h_ * h_ / 4 * r(i);
  }
  [[nodiscard]] Linearised of_wall(int side, const WallCondition& wall) const {
    const Linearised potential = unknown(place_of(side));
    if (!setup_.walls) return potential - phi(place_of(side) - 1);
    if (wall.gives_potential) return potential - Linearised{wall.value};
    const Linearised excess = inward_field(side) - Linearised{inward(side) * wall.value};
    return wall.field_per_electron == 0
               ? excess
               : excess + wall.field_per_electron * electrons(place_of(side));
  }

  const Case& setup_;
  const BoltzmannElectrons& model_;
  double density_;
  std::span<const double> rho_;
  std::span<const double> state_;
  int points_;
  double h_;
};

/// The step that takes all `rows` to 0, by Gauss's elimination. Only the row after a pivot and the
/// last two can have its unknown.
std::vector<double> newton_step(std::vector<Linearised> rows) {
  const int size = static_cast<int>(rows.size());
  for (int pivot = 0; pivot + 1 < size; ++pivot) {
    for (const int row : {pivot + 1, size - 2, size - 1}) {
      if (row <= pivot || !rows[row].slopes.contains(pivot)) continue;
      rows[row] = rows[row] - rows[row].slopes[pivot] / rows[pivot].slopes[pivot] * rows[pivot];
      rows[row].slopes.erase(pivot);
    }
  }
  std::vector<double> step(size);
  for (int row = size - 1; row >= 0; --row) {
    double rest = rows[row].value;
    for (const auto& [place, slope] : rows[row].slopes)
      rest += place > row ? slope * step[place] : 0;
    step[row] = -rest / rows[row].slopes[row];
  }
  return step;
}

}  // namespace

std::vector<double> electrons_of(const Case& setup, double density, std::span<const double> state) {
  if (state.empty()) return {};
  std::vector<double> electrons(state.begin() + 1, state.end() - 1);
  for (double& value : electrons) value = electron_density(setup.boltzmann.value(), density, value);
  return electrons;
}

void solve_boltzmann(const Case& setup, double density, std::span<const double> rho,
                     const PerSide<WallCondition>& walls, std::vector<double>& state) {
  require_charge_to_balance(setup, rho, walls);
  const double temperature = setup.boltzmann.value().temperature;
  const bool is_linear = setup.boltzmann.value().model == BoltzmannModel::linear;
  const double critical = critical_potential(setup, density, rho);
  state.resize(rho.size() + 2, is_linear ? 0 : critical);
  for (int iteration = 0; iteration < 1000; ++iteration) {
    const std::vector<double> step =
        newton_step(NumerovEquations(setup, density, rho, state).residuals(walls));
    const double largest = largest_magnitude(step);
    if (!std::isfinite(largest)) break;
    for (std::size_t place = 0; place < state.size(); ++place) {
      const bool is_wall = place == 0 || place > rho.size();
      const bool has_exponential =
          !is_linear &&
          (!is_wall || walls[place == 0 ? left_side : right_side].field_per_electron != 0);
      state[place] = has_exponential
                         ? damped_potential(state[place], step[place], critical, temperature)
                         : state[place] + step[place];
    }
    if (is_last_step(setup, largest, rho, state, electrons_of(setup, density, state))) return;
  }
  throw no_boltzmann_solution();
}

Fields fields_of_boltzmann(const Case& setup, double density, std::span<const double> rho,
                           std::span<const double> state) {
  const NumerovEquations equations(setup, density, rho, state);
  Fields fields{{}, {state.begin() + 1, state.end() - 1}};
  for (int i = 0; i < setup.x.points; ++i) fields.field.push_back(equations.field(i));
  if (!setup.walls) return fields;
  fields.walls = {WallValues{state.front(), equations.inward_field(left_side).value},
                  WallValues{state.back(), -equations.inward_field(right_side).value}};
  return fields;
}

}  // namespace vlasotile::reference
