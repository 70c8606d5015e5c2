#include "physics/relaxation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/array_reductions.hpp"

namespace vlasotile {

namespace {

constexpr double largest_factor = 1e200;

/// So that a factor which has grown too large ends the run.
void spoil_if_too_large(std::span<double> values) {
  for (double& value : values)
    value = std::abs(value) > largest_factor ? std::numeric_limits<double>::quiet_NaN() : value;
}

bool has_varying_factors(const Case& setup, const Species& species) {
  const auto varies = [](const std::optional<Formula>& formula) {
    return formula && varies_with(*formula, Variable::t);
  };
  return varies(species.sink_rate) ||
         (varies(species.source) && factors_of(setup, species, *species.source));
}

}  // namespace

std::optional<std::vector<case_file::Product>> factors_of(const Case& setup, const Species& species,
                                                          const Formula& formula,
                                                          std::optional<double> time) {
  auto products = case_file::separate(case_file::parse_expression(formula));
  const auto is_moderate = [&](const case_file::Expression& factor, const Axis& axis,
                               Variable along) {
    std::vector<double> values(axis.points);
    FormulaEvaluator(factor, axis, along)
        .evaluate(time.value_or(setup.time.start + setup.time.dt / 2), 0, values);
    return largest_magnitude(values) <= largest_factor;
  };
  const auto is_sound = [&](const case_file::Product& product) {
    return is_moderate(product.of_x, setup.x, Variable::x) &&
           is_moderate(product.of_v, species.v, Variable::v);
  };
  if (products && !std::ranges::all_of(*products, is_sound)) products.reset();
  return products;
}

bool is_driven_in_time(const Case& setup) {
  return setup.field.external || std::ranges::any_of(setup.species, [&](const Species& species) {
           return has_varying_factors(setup, species);
         });
}

Relaxation::Relaxation(const Case& setup, int species, const StageSequence& stages,
                       const ColumnWindow& window, int most_parts)
    : setup_(setup), species_(setup.species[species]), stages_(stages) {
  std::vector<case_file::Product> products;
  // Returns true if the formula is left as a rest.
  const auto take_products = [&](const std::optional<Formula>& formula) {
    if (!formula) return false;
    const auto found = factors_of(setup, species_, *formula);
    if (found) products.insert(products.end(), found->begin(), found->end());
    return !found;
  };
  source_is_rest_ = take_products(species_.source);
  source_products_ = static_cast<int>(products.size());
  target_is_rest_ = species_.sink_rate && take_products(species_.sink_target);
  products_ = static_cast<int>(products.size());

  const bool varies = has_varying_factors(setup, species_);
  kept_.resize(varies ? 2 : 1);
  evaluators_.resize(varies ? most_parts : 1);
  for (Evaluators& of_part : evaluators_) {
    if (species_.sink_rate) of_part.rate.emplace(*species_.sink_rate, setup.x);
    for (const case_file::Product& product : products) {
      of_part.of_x.emplace_back(product.of_x, setup.x, Variable::x);
      of_part.of_v.emplace_back(product.of_v, species_.v, Variable::v);
    }
  }
  cover(window);
}

void Relaxation::cover(const ColumnWindow& window) {
  window_ = window;
  for (Factors& factors : kept_) {
    factors.retained.assign(x_stride(), 0.0);
    factors.source_weight = factors.target_weight = factors.retained;
    // The kernels step to the place of one product more, without reading it.
    factors.of_x.assign((products_ + 1) * x_stride(), 0.0);
    factors.of_v.assign((products_ + 1) * v_stride(), 0.0);
    factors.of_flipped_v = factors.of_v;
  }
  if (!varies_in_time()) find_factors(time_of(0), {}, kept_.front());
}

void Relaxation::evaluate(StageIndex stage, Part part) {
  if (varies_in_time()) find_factors(time_of(stage), part, kept_[stage % kept_.size()]);
}

void Relaxation::find_factors(double time, Part part, Factors& factors) {
  Evaluators& evaluators = evaluators_[part.index];
  const double half_step = setup_.time.dt / 2;
  for_each_image(part.of(window_.cells), setup_.x.points, [&](int first_cell, Interval columns) {
    const auto on_columns = [&](std::vector<double>& values, int product = 0) {
      return std::span(values).subspan(product * x_stride() + first_cell - window_.cells.lo,
                                       columns.size());
    };
    const std::span retained = on_columns(factors.retained);
    const std::span source_weight = on_columns(factors.source_weight);
    const std::span target_weight = on_columns(factors.target_weight);
    // The rates lie in `retained` until that is known.
    evaluators.rate ? evaluators.rate->evaluate(time, columns.lo, retained)
                    : (void)std::ranges::fill(retained, 0.0);
    for (std::size_t i = 0; i < retained.size(); ++i) {
      const double rate = retained[i];
      double share = rate == 0 ? 0 : -std::expm1(-rate * half_step);
      if (rate < 0 || !std::isfinite(rate)) share = std::numeric_limits<double>::quiet_NaN();
      retained[i] = 1 - share;
      target_weight[i] = share;
      source_weight[i] = share < 1e-200 ? half_step : share / rate;
    }
    for (int product = 0; product < products_; ++product) {
      const std::span values = on_columns(factors.of_x, product);
      const std::span weight = product < source_products_ ? source_weight : target_weight;
      evaluators.of_x[product].evaluate(time, columns.lo, values);
      spoil_if_too_large(values);
      for (std::size_t i = 0; i < values.size(); ++i) values[i] *= weight[i];
    }
  });
  const Interval rows = part.of({0, species_.v.points});
  for (int product = 0; product < products_; ++product) {
    const std::ptrdiff_t first = product * v_stride();
    const auto values = std::span(factors.of_v).subspan(first + rows.lo, rows.size());
    evaluators.of_v[product].evaluate(time, rows.lo, values);
    spoil_if_too_large(values);
    std::ranges::reverse_copy(values,
                              factors.of_flipped_v.begin() + first + (species_.v.points - rows.hi));
  }
}

RelaxJob Relaxation::job(StageIndex stage) const {
  const Factors& factors = of(stage);
  return {.rows = species_.v.points,
          .products = products_,
          .retained = factors.retained.data(),
          .of_x = factors.of_x.data(),
          .x_stride = x_stride(),
          .of_v = factors.of_v.data(),
          .of_flipped_v = factors.of_flipped_v.data(),
          .v_stride = v_stride()};
}

Relaxation::Rest::Rest(const Relaxation& relaxation) : relaxation_(&relaxation) {
  const Axis& x = relaxation.setup_.x;
  if (relaxation.source_is_rest_) source_.emplace(relaxation.species_.source.value(), x);
  if (relaxation.target_is_rest_) target_.emplace(relaxation.species_.sink_target.value(), x);
}

void Relaxation::Rest::serve(RelaxJob& job, StageIndex stage) {
  if (!source_ && !target_) return;
  stage_ = stage;
  job.context = this;
  job.add_rest = [](void* rest, int row, Interval columns, double* values, int step) {
    static_cast<Rest*>(rest)->add(row, columns, values, step);
  };
}

void Relaxation::Rest::add(int row, Interval columns, double* values, int step) {
  const Relaxation& whole = *relaxation_;
  const double v = whole.species_.v.centre(row);
  const double time = whole.time_of(stage_);
  const auto add_weighted = [&](FormulaEvaluator& formula, const std::vector<double>& weights) {
    constexpr int block_columns = 512;
    std::array<double, block_columns> block;
    for (int first = columns.lo; first < columns.hi; first += block_columns) {
      const int count = std::min(block_columns, columns.hi - first);
      formula.evaluate(v, time, first, std::span(block).first(count));
      const double* weight =
          &weights[column_of(first - whole.window_.cells.lo, whole.setup_.x.points)];
      double* const to = values + std::ptrdiff_t{first - columns.lo} * step;
      for (std::ptrdiff_t i = 0; i < count; ++i) to[i * step] += weight[i] * block[i];
    }
  };
  if (source_) add_weighted(*source_, whole.of(stage_).source_weight);
  if (target_) add_weighted(*target_, whole.of(stage_).target_weight);
}

}  // namespace vlasotile
