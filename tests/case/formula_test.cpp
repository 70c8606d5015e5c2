#include "case/formula/formula.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

namespace vlasotile {
namespace {

using std::numbers::pi;

Formula in_x_and_v(const std::string& text) {
  return {text, "xv", {.constants = {{"k", 0.5}, {"alpha", 0.25}}}, "test"};
}

std::vector<double> row(const std::string& text, const Axis& x, double v) {
  std::vector<double> values(x.points);
  FormulaEvaluator(in_x_and_v(text), x).evaluate(v, 0, values);
  return values;
}

double at_x2_v3(const std::string& text) { return row(text, {1, 3, 1}, 3)[0]; }

TEST(Formula, OperatorsBindAsInMathematics) {
  const std::vector<std::pair<std::string, double>> expected{{"-v^2", -9},
                                                             {"-v**2", -9},
                                                             {"-2^2", -4},
                                                             {"(-v)^2", 9},
                                                             {"2^-1", 0.5},
                                                             {"2^-x*8", 2},
                                                             {"2^3^2", 512},
                                                             {"2^-x^2", 0.0625},
                                                             {"v - x - 1", 0},
                                                             {"12/v/x", 2},
                                                             {"1 - -v", 4},
                                                             {"+v", 3},
                                                             {"x*-v", -6},
                                                             {"1 + x*v", 7},
                                                             {"12/-x*v", -18},
                                                             {".5e1 + 2.", 7},
                                                             {"1E+1-v", 7},
                                                             {"x < v", 1},
                                                             {"x > v", 0},
                                                             {"x <= 2", 1},
                                                             {"x >= v", 0},
                                                             {"x == 2", 1},
                                                             {"x != 2", 0},
                                                             {"1 || 0 && 0", 1},
                                                             {"0.5 && v", 1},
                                                             {"x > 1 && v > 5", 0},
                                                             {"x > v ? 1 : v > 2 ? 5 : 6", 5},
                                                             {"x ? v > 5 ? 1 : 2 : 3", 2},
                                                             {"1 + (0 ? 1 : v)*2", 7},
                                                             {"v > 0 ? 1 : sqrt(-v)", 1}};
  for (const auto& [text, value] : expected) EXPECT_EQ(at_x2_v3(text), value) << text;
}

TEST(Formula, FunctionsHaveTheirUsualMeaning) {
  const std::vector<std::pair<std::string, double>> expected{
      {"log(exp(v))", 3},      {"ln(x)", std::numbers::ln2},
      {"log2(8)", 3},          {"log10(100)", 2},
      {"sin (pi/6)", 0.5},     {"cos(pi/v)", 0.5},
      {"tan(pi/4)", 1},        {"asin(1)", pi / 2},
      {"acos(-1)", pi},        {"atan(1)", pi / 4},
      {"atan2(1, 0)", pi / 2}, {"sinh(ln(2))", 0.75},
      {"cosh(ln(2))", 1.25},   {"tanh(ln(2))", 0.6},
      {"exp(asinh(0.75))", 2}, {"exp(acosh(1.25))", 2},
      {"exp(atanh(0.6))", 2},  {"erf(1)", 0.8427007929497149},
      {"erf(k) + erfc(k)", 1}, {"pow(x, v)", 8},
      {"abs(-v)", 3},          {"sign(-v) + sign(0)", -1},
      {"floor(-k)", -1},       {"ceil(alpha)", 1},
      {"round(2.5)", 3},       {"min(v, 7, x)", 2},
      {"max(x, v)", 3},        {"maxwellian(v, 1, x)", std::exp(-0.5) / (2 * std::sqrt(2 * pi))}};
  for (const auto& [text, value] : expected) EXPECT_DOUBLE_EQ(at_x2_v3(text), value) << text;
}

TEST(Formula, SpecialAndPiecewiseFunctionsHaveTheirUsualMeaning) {
  const std::vector<std::pair<std::string, double>> expected{
      {"gamma(v + x)", 24},        {"gamma(k)", std::sqrt(pi)}, {"lgamma(v)", std::numbers::ln2},
      {"sech(ln(x))", 0.8},        {"sech(1000)", 0},           {"mod(7, v)", 1},
      {"mod(-7, v)", 2},           {"mod(7, -v)", -2},          {"mod(-6, v)", 0},
      {"heaviside(v)", 1},         {"heaviside(-v)", 0},        {"heaviside(x - 2)", 0.5},
      {"where(x < v, 5, 1/0)", 5}, {"where(x > v, 5, v)", 3}};
  for (const auto& [text, value] : expected) EXPECT_DOUBLE_EQ(at_x2_v3(text), value) << text;
  for (const char* text : {"heaviside(sqrt(-v))", "mod(v, 0)", "maxwellian(v, 0, -x)"}) {
    EXPECT_TRUE(std::isnan(at_x2_v3(text))) << text;
  }
}

TEST(Formula, ANamedFormulaGivesTheBitsOfItsTextInParentheses) {
  const Axis x{-3, 5, 100};
  Formula named = in_x_and_v("2*energy^2 - phi + (inside > 0)");
  named.definitions.functions = {
      {"phi", "alpha - sech(x)"}, {"unused", "t"}, {"energy", "v^2/2 - phi"}, {"inside", "x < 1"}};
  std::vector<double> values(x.points);
  FormulaEvaluator(named, x).evaluate(0.7, 0, values);
  EXPECT_EQ(values, row("2*(v^2/2 - (alpha - sech(x)))^2 - (alpha - sech(x)) + (x < 1)", x, 0.7));
}

TEST(Formula, ANamedFormulaIsEvaluatedOnceHoweverOftenItIsUsed) {
  Formula doubled = in_x_and_v("f150");
  doubled.definitions.functions = {{"f0", "v"}};
  for (int n = 1; n <= 150; ++n) {
    const std::string last = doubled.definitions.functions.back().name;
    doubled.definitions.functions.push_back({"f" + std::to_string(n), last + " + " + last});
  }
  double value = 0;
  FormulaEvaluator(doubled, {}).evaluate(1, 0, {&value, 1});
  EXPECT_EQ(value, 0x1p150);
}

/// The complex amplitude of harmonic m of a formula on a box of length 7.
std::complex<double> harmonic_of(const std::string& text, int points, int m) {
  const Axis x{-2, 5, points};
  const std::vector<double> values = row(text, x, 0);
  std::complex<double> sum;
  for (int i = 0; i < points; ++i)
    sum += values[i] * std::polar(1.0, -2 * pi * m * x.centre(i) / 7);
  return sum * 2.0 / static_cast<double>(points);
}

TEST(Formula, RandomModesHaveUnitAmplitudeAndTheSamePhasesOnEveryGrid) {
  for (int m = 0; m <= 12; ++m) {
    const std::complex<double> coarse = harmonic_of("random_modes(5, 3, 9)", 32, m);
    EXPECT_NEAR(std::abs(coarse), m >= 3 && m <= 9 ? 1 : 0, 1e-13) << m;
    EXPECT_LT(std::abs(harmonic_of("random_modes(5, 3, 9)", 211, m) - coarse), 1e-13) << m;
  }
  const std::complex<double> fourth = harmonic_of("random_modes(5, 3, 9)", 32, 4);
  EXPECT_LT(std::abs(harmonic_of("random_modes(5, 4, 4)", 32, 4) - fourth), 1e-13);
  EXPECT_GT(std::abs(harmonic_of("random_modes(6, 3, 9)", 32, 4) - fourth), 0.01);
}

TEST(Formula, RandomModesHavePhasesAllRoundTheCircle) {
  std::complex<double> sum;
  for (int m = 1; m <= 200; ++m) sum += harmonic_of("random_modes(1, 1, 200)", 401, m);
  EXPECT_LT(std::abs(sum), 3 * std::sqrt(200));
}

TEST(Formula, AValueThatIsNotFiniteIsTracedToItsOperation) {
  const std::vector<std::pair<std::string, std::string>> expected{
      {"2*maxwellian(v, 0, 1 - x)", "maxwellian(3, 0, -1) has a negative width"},
      {"1 + sqrt(x - v)", "from sqrt(-1),"},
      {"v/(x - 2)", "from 3 / 0,"},
      {"x > v ? log(0) : asin(v)", "from asin(3),"},
      {"gamma(201)/gamma(199.5)*v", "gamma(201) overflows"}};
  for (const auto& [text, cause] : expected) {
    EXPECT_THAT(explain_non_finite(in_x_and_v(text), {1, 3, 1}, 0, 3, 0),
                testing::HasSubstr(cause));
  }
}

TEST(Formula, NumbersAreRoundedOnceAndTinyOnesToZero) {
  EXPECT_EQ(at_x2_v3("0.1000000000000000124900090270330111"), std::nextafter(0.1, 1));
  EXPECT_EQ(at_x2_v3("4.9e-324"), 0x1p-1074);
  EXPECT_EQ(at_x2_v3("1e-999"), 0);
}

TEST(Formula, MayNestAsDeeplyAsItsLengthAllows) {
  EXPECT_EQ(at_x2_v3(std::string(2047, '(') + "v" + std::string(2047, ')')), 3);
}

TEST(Formula, PiHasFullPrecision) { EXPECT_EQ(at_x2_v3("pi"), pi); }

TEST(Formula, MinAndMaxDoNotHideANaN) {
  for (const char* text :
       {"min(sqrt(-v), 1)", "min(1, sqrt(-v))", "max(sqrt(-v), 1)", "max(1, sqrt(-v))"}) {
    EXPECT_TRUE(std::isnan(at_x2_v3(text))) << text;
  }
}

TEST(Formula, IsEvaluatedAtCellCentres) {
  const Axis x{-1, 4 * pi, 131};
  const double v = 0.7;
  const auto values = row("(1 + alpha*cos(k*x)) * exp(-v^2/2) / sqrt(2*pi)", x, v);
  for (int i = 0; i < x.points; ++i) {
    const double density = 1 + 0.25 * std::cos(0.5 * x.centre(i));
    EXPECT_DOUBLE_EQ(values[i], density * std::exp(-v * v / 2) / std::sqrt(2 * pi));
  }
}

TEST(Formula, BitsDependNeitherOnTheSplitNorOnEarlierCalls) {
  // Wider than the cache, so that blocks evict one another.
  const Axis x{0, 7, 70'001};
  for (const char* text :
       {"sin(k*x - v)*cos(x) + noise(3)*exp(-v^2)", "x", "v", "cos(x)", "2*v", "k"}) {
    FormulaEvaluator evaluator(in_x_and_v(text), x);
    for (const int width : {1, 63, 64, 517}) {
      const double v = 0.01 * width;
      std::vector<double> values(x.points);
      for (int end = x.points; end > 0; end -= width) {
        const int first = std::max(end - width, 0);
        evaluator.evaluate(v, first, std::span(values).subspan(first, end - first));
      }
      EXPECT_TRUE(values == row(text, x, v)) << text << " in runs of " << width;
    }
  }
}

TEST(Formula, NoiseDependsOnTheSeedAndTheIndexAlone) {
  const auto values = row("noise(7)", {0, 1, 100}, 0);
  auto on_another_grid = row("noise(3 + 4)", {-5, 9, 300}, 2);
  on_another_grid.resize(100);
  EXPECT_EQ(values, on_another_grid);
  EXPECT_NE(values, row("noise(8)", {0, 1, 100}, 0));
}

TEST(Formula, NoiseIsUniformAndUncorrelated) {
  const int count = 100'000;
  const auto values = row("noise(1)", {0, 1, count}, 0);
  const auto mean_product = [&](const double* other) {
    return std::inner_product(values.begin(), values.end() - 1, other, 0.0) / count;
  };
  EXPECT_GE(std::ranges::min(values), -1);
  EXPECT_LE(std::ranges::max(values), 1);
  EXPECT_NEAR(std::reduce(values.begin(), values.end()) / count, 0, 0.01);
  EXPECT_NEAR(mean_product(values.data()), 1.0 / 3, 0.01);
  EXPECT_NEAR(mean_product(values.data() + 1), 0, 0.01);
  EXPECT_NEAR(mean_product(row("noise(2)", {0, 1, count}, 0).data()), 0, 0.01);
}

}  // namespace
}  // namespace vlasotile
