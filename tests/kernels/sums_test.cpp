#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "tests/kernels/problem.hpp"

namespace vlasotile {
namespace {

class Sums : public testing::TestWithParam<Simd> {
 protected:
  const Kernels& kernels = kernels_for(GetParam());
};

/// Down to 2^-40, so that a plain sum depends on the order of its terms.
std::vector<double> mixed_magnitudes(int count) {
  std::vector<double> values = noise(count, 1, 4);
  for (int i = 0; i < count; ++i) values[i] = std::ldexp(values[i], -(i * 7 % 41));
  return values;
}

TEST_P(Sums, ColumnsAreAddedInRowOrderForTheMomentsWanted) {
  for (int width = 1; width <= 2 * max_lanes + 1; ++width) {
    const Box box{{5, 5 + width}, {2, Problem::rows}};
    const int stride = width + 3;
    // Floats times powers of two: products are exact, fused or not, and only the sums round.
    std::vector<double> f = mixed_magnitudes(stride * box.v.size());
    for (double& value : f) value = static_cast<float>(value);
    for (const MomentSet wanted : usual_moments) {
      SumArrays sums(width);
      for (int v = 0; v < Problem::rows; ++v) sums.velocity[v] = std::ldexp(v % 2 - 0.5, v % 5);
      SumArrays expected = sums;
      const ColumnSums to = expected.view(wanted);
      for (int row = 0; row < box.v.size(); ++row) {
        const double v = sums.velocity[box.v.lo + row];
        for (int x = 0; x < width; ++x) {
          const double value = f[row * stride + x];
          if (wanted.density) to.density[x] += value;
          if (wanted.flux) to.flux[x] += v * value;
          if (!wanted.norms) continue;
          to.second[x] += v * v * value;
          to.absolute[x] += std::abs(value);
          to.square[x] += value * value;
          to.least[x] = std::min(to.least[x], value);
        }
      }
      kernels.add_columns({box, f.data(), stride}, sums.view(wanted));
      ASSERT_EQ(sums.joined(), expected.joined()) << "width " << width;
    }
  }
}

TEST_P(Sums, EntropyIsMinusFLnFWhereFIsPositive) {
  const std::vector<double> f{0.3, 0, -0.2, 1, 7e-300, 2.5, -0.0, 1e-9, 3e200, 0.999, -4};
  const int width = static_cast<int>(f.size());
  std::vector<double> row = f;
  SumArrays sums(width);
  std::ranges::fill(sums.arrays[6], 0);
  kernels.add_columns({{{0, width}, {0, 1}}, row.data(), width},
                      sums.view({.norms = true, .entropy = true}));
  for (int x = 0; x < width; ++x) {
    EXPECT_DOUBLE_EQ(sums.arrays[6][x], f[x] > 0 ? -f[x] * std::log(f[x]) : 0) << f[x];
  }
}

/// For up to 256 terms below 1: high parts are multiples of 2^-43, low parts of 2^-86.
constexpr ExactSumScale scale{0x1.8p9, 0x1.8p-34};

struct Total {
  double high = 0;
  double low = 0;
};

TEST_P(Sums, PartsGiveTheSameBitsInAnyOrderAndGrouping) {
  constexpr int width = 19;
  constexpr int terms = 11 * width;
  std::vector<double> values = mixed_magnitudes(terms);
  Total first;
  kernels.add_parts_to_total(values.data(), terms, scale, &first.high, &first.low);

  std::mt19937 engine(5);
  for (int cut = 1; cut <= 20; ++cut) {
    std::ranges::shuffle(values, engine);
    Total in_two;
    kernels.add_parts_to_total(values.data(), cut, scale, &in_two.high, &in_two.low);
    kernels.add_parts_to_total(&values[cut], terms - cut, scale, &in_two.high, &in_two.low);

    std::vector<double> high(width);
    std::vector<double> low(width);
    for (int at = 0; at < terms; at += width) {
      kernels.add_parts(&values[at], width, scale, high.data(), low.data());
    }
    Total by_columns;
    for (int x = 0; x < width; ++x)
      by_columns = {by_columns.high + high[x], by_columns.low + low[x]};

    EXPECT_EQ(bits_of({in_two.high, in_two.low}), bits_of({first.high, first.low}));
    EXPECT_EQ(bits_of({by_columns.high, by_columns.low}), bits_of({first.high, first.low}));
  }
}

TEST_P(Sums, PartsAddUpToTheValueWithinHalfALowUnitAndStopAtTheCount) {
  const std::vector<double> values = mixed_magnitudes(3 * max_lanes);
  for (int count = 0; count <= std::ssize(values); ++count) {
    std::vector<double> high(values.size());
    std::vector<double> low(values.size());
    kernels.add_parts(values.data(), count, scale, high.data(), low.data());
    for (int i = 0; i < std::ssize(values); ++i) {
      ASSERT_NEAR(high[i] + low[i], i < count ? values[i] : 0, 0x1p-87) << i << " of " << count;
    }
  }
}

TEST_P(Sums, PartsCarryANanFromAnyPlace) {
  constexpr int count = 2 * max_lanes + 3;
  for (int place = 0; place < count; ++place) {
    std::vector<double> values = mixed_magnitudes(count);
    values[place] = std::numeric_limits<double>::quiet_NaN();
    Total total;
    kernels.add_parts_to_total(values.data(), count, scale, &total.high, &total.low);
    EXPECT_TRUE(std::isnan(total.high + total.low)) << place;

    std::vector<double> high(count);
    std::vector<double> low(count);
    kernels.add_parts(values.data(), count, scale, high.data(), low.data());
    for (int i = 0; i < count; ++i) EXPECT_EQ(std::isnan(high[i] + low[i]), i == place);
  }
}

TEST_P(Sums, TheLargestTermIsFoundAtAnyPlaceAndNotPastTheCount) {
  for (int count = 1; count <= 2 * max_lanes + 1; ++count) {
    for (int place = 0; place < count; ++place) {
      std::vector<double> values(count, 1);
      values.resize(count + max_lanes, 3);
      values[place] = -2;
      std::vector<double> high(count);
      std::vector<double> low(count);
      ASSERT_EQ(kernels.add_parts(values.data(), count, scale, high.data(), low.data()), 2);
      ASSERT_EQ(kernels.add_parts_to_total(values.data(), count, scale, high.data(), low.data()),
                2);
    }
  }
}

TEST_P(Sums, LeastIsFoundAtAnyPlaceAndNotPastTheCount) {
  for (int count = 1; count <= 2 * max_lanes + 1; ++count) {
    for (int place = 0; place < count; ++place) {
      std::vector<double> values(count, 3);
      values.resize(count + max_lanes, 1);
      values[place] = 2;
      ASSERT_EQ(kernels.least(values.data(), count), 2) << place << " of " << count;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, Sums, testing::ValuesIn(available_simd_levels()),
                         [](const auto& instance) { return name_of(instance.param); });

}  // namespace
}  // namespace vlasotile
