// The keys for walls, sources and Boltzmann electrons, and the factors of a separable formula.

#include <gmock/gmock.h>

#include <cmath>

#include "case/formula/separation.hpp"
#include "tests/case/sample_case.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile {
namespace {

using Keys = std::vector<std::string>;

Keys with(Keys first, const Keys& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

const Keys grounded{"wall.left.potential=0", "wall.right.potential=0"};
const Keys reflecting =
    with(grounded, {"wall.left.particles=reflect", "wall.right.particles=reflect"});
const Keys with_electrons{"boltzmann.temperature=1"};

void refuses_keys(const Keys& keys, const std::string& culprit, const std::string& remedy) {
  using namespace testing;
  EXPECT_THAT([&] { sample::parse(sample::landau, keys); },
              ThrowsMessage<InputError>(AllOf(HasSubstr(": " + culprit + ": "), HasSubstr(remedy),
                                              Not(HasSubstr("\n")))));
}

TEST(BoundedCase, ASpeciesTakesTheWallsRuleUnlessItHasItsOwn) {
  const Case setup = sample::parse(
      sample::landau + sample::ions,
      with(reflecting, {"species.electrons.charge=-1", "species.Ions.right.particles=absorb"}));
  EXPECT_TRUE(setup.species[0].at_wall[left_side].reflects());
  EXPECT_FALSE(setup.species[0].at_wall[right_side].reflects());
  EXPECT_TRUE(setup.species[1].at_wall[right_side].reflects());
  EXPECT_EQ(setup.field.solver, FieldSolver::local);
  EXPECT_EQ(setup.field.background.value_or(Formula{"neutral", "", {}, ""}).text, "0");
}

TEST(BoundedCase, ItsResolvedTextGivesTheSameCase) {
  const Case setup = sample::parse(
      sample::landau, {"wall.left.field=sin(t)", "wall.right.floating=true",
                       "wall.right.charge=0.5", "boltzmann.temperature=2", "boltzmann.mass=1/1836",
                       "species.electrons.left.inflow=exp(-v^2)", "species.electrons.source=x*v*t",
                       "species.electrons.sink_rate=x", "field.background=neutral"});
  EXPECT_EQ(sample::parse(setup.resolved_toml).values, setup.values);
}

TEST(BoundedCase, EachWallNeedsOneConditionAndOneOfThemAPotential) {
  refuses_keys({"wall.left.potential=0"}, "wall.left", "[wall.right]");
  refuses_keys({"wall.left.potential=0", "wall.right.particles=absorb"}, "wall.right.potential",
               "floating");
  refuses_keys({"wall.left.field=0", "wall.right.floating=true"}, "wall.right.floating",
               "potential = 0");
  refuses_keys({"wall.left.field=0", "wall.right.field=1", "field.coupling=0"}, "wall.right.field",
               "the same");
  refuses_keys(with(grounded, {"wall.left.charge=1"}), "wall.left.charge", "float");
  EXPECT_THAT(
      [] {
        sample::parse(sample::landau +
                      "[wall.left]\npotential = 0\nfield = 0\n[wall.right]\npotential = 0\n");
      },
      testing::ThrowsMessage<InputError>(testing::HasSubstr("remove one of the two")));
}

TEST(BoundedCase, WhatAWallCannotDoIsRefused) {
  refuses_keys(with(reflecting, {"species.electrons.v_range=[-5,6]"}), "species.electrons.v_range",
               "[-6, 6]");
  refuses_keys(with(reflecting, {"species.electrons.left.inflow=1"}),
               "species.electrons.left.inflow", "absorb");
  refuses_keys(with(grounded, {"space.points=9"}), "space.points", "at least 10");
  refuses_keys(with(grounded, {"field.solver=spectral"}), "field.solver", "local");
  refuses_keys(with(grounded, {"species.electrons.left.inflow=x"}), "species.electrons.left.inflow",
               "v and t");
  refuses_keys({"species.electrons.sink_target=1"}, "species.electrons.sink_target", "sink_rate");
  EXPECT_THROW(sample::parse(sample::landau, {"species.electrons.left.inflow=1"}), InputError);
}

TEST(BoundedCase, AMethodThatWouldBeWrongIsRefusedWithOneThatIsRight) {
  const Keys order4{"scheme.method=order4"};
  for (const Keys& open :
       {grounded, Keys{"species.electrons.sink_rate=1"}, Keys{"species.electrons.source=1"}}) {
    for (const std::string method : {"order4", "order6", "unsplit"}) {
      refuses_keys(with(open, {"scheme.method=" + method}), "scheme.method", "use \"strang\"");
    }
  }
  for (const Keys& closed : {reflecting, with_electrons, Keys{"field.background=cos(x)"}}) {
    EXPECT_NO_THROW(sample::parse(sample::landau, with(closed, order4)));
    refuses_keys(with(closed, {"scheme.method=order6"}), "scheme.method", "use \"order4\"");
    refuses_keys(with(closed, {"scheme.method=unsplit"}), "scheme.method", "use \"strang\"");
  }
}

TEST(BoundedCase, BoltzmannElectronsThatCannotBeAreRefused) {
  const Keys floating = with(with_electrons, {"wall.left.field=0", "wall.right.floating=true"});
  refuses_keys({"boltzmann.density=1"}, "boltzmann.temperature", "required");
  refuses_keys(with(with_electrons, {"field.coupling=-1"}), "field.coupling", "positive");
  refuses_keys(floating, "boltzmann.mass", "1/1836");
  refuses_keys(with(floating, {"boltzmann.mass=1", "boltzmann.model=linear"}), "boltzmann.model",
               "nonlinear");
  refuses_keys(with(with_electrons, {"boltzmann.mass=1"}), "boltzmann.mass", "remove");
}

auto products_of(const std::string& text) {
  return case_file::separate(case_file::parse_expression({text, "xvt", {}, "test"}));
}

TEST(Separation, TheProductsAddUpToTheFormula) {
  const Axis x{-1, 2, 7};
  const Axis v{-3, 3, 6};
  for (const std::string text :
       {"2", "x", "v", "t", "sin(x - t) * maxwellian(v, t, 1)", "exp(-x^2 - v^2/2 + t)", "(x*v)^2",
        "cos(x) / (1 + v^2) - 3*t*v", "-(x + v) * (x - v)", "x > 0 ? exp(-v^2) : 0",
        "x > 0 ? sqrt(x) * v : v^2", "(x < 1) * (v > 0)", "exp(-(x^2 + v^2)/2)"}) {
    SCOPED_TRACE(text);
    const std::vector<case_file::Product> products =
        products_of(text).value_or(std::vector<case_file::Product>{});
    ASSERT_FALSE(products.empty());
    FormulaEvaluator whole({text, "xvt", {}, "test"}, x);
    for (int row = 0; row < v.points; ++row) {
      for (int column = 0; column < x.points; ++column) {
        double sum = 0;
        for (const auto& [of_x, of_v] : products) {
          sum += FormulaEvaluator(of_x, x, Variable::x).value_at(0.7, column) *
                 FormulaEvaluator(of_v, v, Variable::v).value_at(0.7, row);
        }
        double expected = 0;
        whole.evaluate(v.centre(row), 0.7, column, {&expected, 1});
        ASSERT_NEAR(sum, expected, 1e-14 * (1 + std::abs(expected)));
      }
    }
  }
}

TEST(Separation, FindsNoneWhereXAndVAreEntangledOrTheProductsMany) {
  for (const std::string text :
       {"sin(x*v)", "maxwellian(v, x, 1)", "1/(x + v)", "x > v", "(1 + x + v)^12"}) {
    EXPECT_FALSE(products_of(text)) << text;
  }
}

}  // namespace
}  // namespace vlasotile
