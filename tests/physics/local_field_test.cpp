// The local field solver, and the sums over x that go with it, with every group in this process.
#include "physics/local_field.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numbers>
#include <random>
#include <vector>

#include "base/array_reductions.hpp"
#include "grid/scan_rounds.hpp"
#include "physics/sums_over_x.hpp"
#include "tests/physics/simulation.hpp"
#include "tests/support/wave_fits.hpp"

namespace vlasotile {
namespace {

using Profile = std::vector<double>;

/// What `Layer::add_up` does with messages. Each group's rounds are taken in turn, and a round
/// waits for its source to reach the same one.
void add_up(const std::vector<GroupSum*>& of_groups) {
  const int groups = static_cast<int>(of_groups.size());
  std::vector<std::vector<ScanRound>> rounds(groups);
  for (int group = 0; group < groups; ++group) rounds[group] = scan_rounds(groups, group);
  // Two runs are joined after all shorter ones.
  for (int length = 2; length <= groups; ++length) {
    std::vector<Profile> sent(groups);
    for (int group = 0; group < groups; ++group) {
      sent[group].assign(of_groups[group]->values().begin(), of_groups[group]->values().end());
    }
    for (int group = 0; group < groups; ++group) {
      for (const ScanRound& round : rounds[group]) {
        if (hull(round.own_run, round.other_run).size() != length) continue;
        const auto answer =
            std::ranges::find(rounds[round.source], round.own_run, &ScanRound::other_run);
        ASSERT_NE(answer, rounds[round.source].end());
        ASSERT_TRUE(answer->targets.contains(group));
        if (!round.carries(*of_groups[group], round.source, group)) continue;
        ASSERT_EQ(sent[round.source].size(), of_groups[group]->size_for(round.other_run));
        of_groups[group]->join(sent[round.source], round.other_run, round.source < group);
      }
    }
  }
}

struct Solution {
  Profile field;
  double bound = 0;
};

/// Solves twice, as a run does at its start. Expects each window to agree with the owners of its
/// cells.
Solution solve(const Axis& x, const Profile& rho, const std::vector<Interval>& columns,
               Interval offsets = {0, 1}, int parts = 1, double headroom = 4096) {
  std::deque<LocalField> fields;
  std::vector<ColumnWindow> windows;
  for (const Interval own : columns) {
    windows.push_back(ColumnWindow::around({columns}, static_cast<int>(windows.size()), offsets));
    fields.emplace_back(x, true, 1, own, parts).cover(windows.back());
    fields.back().set_charge_bound(headroom * largest_magnitude(rho));
  }
  for (int solves = 0; solves < 2; ++solves) {
    std::vector<GroupSum*> summaries;
    for (std::size_t group = 0; group < columns.size(); ++group) {
      for (int cell = windows[group].cells.lo - LocalField::margin;
           double& charge : fields[group].charge_with_halo()) {
        charge = rho[column_of(cell++, x.points)];
      }
      for (int part = 0; part < parts; ++part) fields[group].take_charge({part, parts});
      fields[group].add_summaries(summaries);
    }
    add_up(summaries);
    for (LocalField& field : fields) EXPECT_TRUE(field.solve({}));
  }

  Solution solution{{}, fields.front().field_bound()};
  for (std::size_t group = 0; group < columns.size(); ++group) {
    for (int part = 0; part < parts; ++part) fields[group].find_field({part, parts});
    const auto own = windows[group].own_values(fields[group].field());
    solution.field.insert(solution.field.end(), own.begin(), own.end());
    EXPECT_EQ(fields[group].field_bound(), solution.bound);
  }
  for (std::size_t group = 0; group < columns.size(); ++group) {
    for (int cell = windows[group].cells.lo; const double value : fields[group].field()) {
      EXPECT_EQ(value, solution.field[column_of(cell++, x.points)]);
    }
  }
  return solution;
}

Solution solve_whole(const Axis& x, const Profile& rho) { return solve(x, rho, {{0, x.points}}); }

Profile sampled(const Axis& x, double (*function)(double)) {
  Profile values(x.points);
  for (int i = 0; i < x.points; ++i) values[i] = function(x.centre(i));
  return values;
}

/// Random grids and charges, cut at random.
class RandomCuts : public testing::Test {
 protected:
  int up_to(int most) { return std::uniform_int_distribution(0, most)(generator_); }

  /// Of any size, and perhaps on a background that is far larger.
  Profile random_values(int points) {
    const double size = std::pow(10.0, up_to(60) - 30);
    const double background = up_to(1) * size * std::pow(10.0, up_to(12));
    Profile values(points);
    for (double& value : values) {
      value = background + size * std::uniform_real_distribution(-1.0, 1.0)(generator_);
    }
    return values;
  }

  /// Some may be empty.
  std::vector<Interval> random_groups(int points) {
    std::vector<int> cuts{0, points};
    for (int count = up_to(12); count > 0; --count) cuts.push_back(up_to(points));
    std::ranges::sort(cuts);
    std::vector<Interval> columns;
    for (std::size_t cut = 1; cut < cuts.size(); ++cut)
      columns.push_back({cuts[cut - 1], cuts[cut]});
    return columns;
  }

 private:
  std::mt19937 generator_{2018};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat.
};

TEST(LocalField, TheErrorsOfTheFieldAndThePotentialAreOfOrder8) {
  // phi = -exp(sin x) + I_0(1), which has no mean.
  const auto errors_on = [](int points) {
    const Axis x{0.3, 0.3 + 2 * std::numbers::pi, points};
    const Profile field =
        solve_whole(x, sampled(x,
                               [](double at) {
                                 return 5 + (std::cos(at) * std::cos(at) - std::sin(at)) *
                                                std::exp(std::sin(at));
                               }))
            .field;
    const Profile potential = integrate_periodic_field(x, field);
    return std::array{
        largest_difference(
            field, sampled(x, [](double at) { return std::cos(at) * std::exp(std::sin(at)); })),
        largest_difference(potential, sampled(x, [](double at) {
                             return 1.2660658777520084 - std::exp(std::sin(at));
                           }))};
  };
  const auto coarse = errors_on(64);
  const auto fine = errors_on(128);
  EXPECT_NEAR(order_of(coarse[0], fine[0]), 8, 0.1);
  EXPECT_NEAR(order_of(coarse[1], fine[1]), 8, 0.1);
  EXPECT_LT(fine[0], 1e-10);
}

// A plain running sum of rho would be off by about 1e-16 times the length.
TEST(LocalField, ABackgroundInALongBoxLeavesNoField) {
  const Axis x{0, 1e5, 100003};
  EXPECT_LT(largest_magnitude(solve_whole(x, Profile(x.points, -1 / 3.0)).field), 1e-20);
}

// The solver's bound on the charge is about 4096 times too high, as here.
TEST(LocalField, ARippleOfAFewRoundingErrorsIsResolvedOnAWideGrid) {
  const Axis x{0, 2 * std::numbers::pi, 1 << 18};
  const Profile rho = sampled(x, [](double at) { return -1 + 1e-14 * std::cos(at); });
  const Profile expected = sampled(x, [](double at) { return 1e-14 * std::sin(at); });
  EXPECT_LT(largest_difference(solve_whole(x, rho).field, expected), 1e-16);
}

TEST(LocalField, TheBoundIsCloseToThePeakOfASmoothField) {
  const Axis x{0, 2 * std::numbers::pi, 256};
  const Profile rho = sampled(x, [](double at) { return -1 + 1e-6 * std::sin(at + 1); });
  const Solution solution = solve(x, rho, {{0, 100}, {100, 256}});
  EXPECT_NEAR(solution.bound, 1e-6, 1e-8);
}

TEST(LocalField, AChargeThatIsNotFiniteIsNoticed) {
  for (const double bad : {NAN, INFINITY, -INFINITY}) {
    LocalField field({0, 1, 20}, true, 1, {0, 20});
    field.set_charge_bound(1);
    field.charge_density()[13] = bad;
    field.take_charge({});
    std::vector<GroupSum*> summaries;
    field.add_summaries(summaries);
    EXPECT_FALSE(field.solve({})) << bad;
  }
}

TEST_F(RandomCuts, ChangeNoBitOfTheFieldWhichKeepsItsBoundAndExertsNoNetForce) {
  for (int trial = 0; trial < 300; ++trial) {
    SCOPED_TRACE(trial);
    const Axis x{-1, 2, 1 + up_to(trial % 2 == 0 ? 8 : 300)};
    const Profile rho = random_values(x.points);
    const int shift = up_to(80) - 40;
    // With no headroom the sums come nearest to where they would round.
    const double headroom = trial % 3 == 0 ? 1 : 4096;
    const Solution cut = solve(x, rho, random_groups(x.points), {shift, shift + 1 + up_to(20)},
                               1 + up_to(5), headroom);
    ASSERT_EQ(cut.field, solve(x, rho, {{0, x.points}}, {0, 1}, 1, headroom).field);
    const double peak = largest_magnitude(cut.field);
    ASSERT_GE(cut.bound * (1 + 1e-12), peak);
    // A charge is resolved to 1e-16 of the largest.
    const double charge = largest_magnitude(rho);
    ASSERT_LE(std::abs(dot(rho, cut.field)), 1e-15 * x.points * charge * (peak + charge));
  }
}

TEST_F(RandomCuts, ChangeNoBitOfASumOverX) {
  const auto sum_over = [](const Profile& terms, const std::vector<Interval>& columns) {
    std::deque<SumsOverX> sums;
    std::vector<GroupSum*> of_groups;
    for (int group = 0; group < std::ssize(columns); ++group) {
      const auto own = std::span(terms).subspan(columns[group].lo, columns[group].size());
      SumsOverX& of_group = sums.emplace_back(1, ColumnGroups{columns, group}, 1);
      of_group.add(0, own.size(), SumsOverX::Order::in_lanes,
                   [&](std::size_t i) { return own[i]; });
      of_group.note_largest(0, largest_magnitude(own));
      of_group.start();
      of_groups.push_back(&of_group);
    }
    add_up(of_groups);
    sums.front().collect();
    EXPECT_EQ(sums.front().largest(0), largest_magnitude(terms));
    return sums.front()[0];
  };
  for (int trial = 0; trial < 300; ++trial) {
    const int points = 1 + up_to(trial % 2 == 0 ? 20 : 1500);
    const Profile terms = random_values(points);
    const double sum = sum_over(terms, random_groups(points));
    ASSERT_EQ(sum, sum_over(terms, {{0, points}})) << trial;
    ASSERT_NEAR(sum, std::accumulate(terms.begin(), terms.end(), 0.0L),
                1e-15 * points * largest_magnitude(terms))
        << trial;
  }
}

TEST(LocalSolver, MomentumHoldsToRoundingUnderTheSplitMethods) {
  const std::string initial =
      "(1 + 0.4*cos(k*x) + 0.2*sin(3*k*x)) * maxwellian(v, 0.5 + 0.3*sin(k*x), 1)";
  for (const std::string method : {"strang", "order4", "order6"}) {
    // Without symmetry, and with no particle near the ends of v_range.
    const Simulation run = simulate(shipped_case(
        "strong-landau",
        {"field.solver=local", "scheme.method=" + method, "space.points=37", "time.end=4",
         "species.electrons.v_range=[-16,16]", "species.electrons.initial=" + initial}));
    ASSERT_GT(run.rows.front().max_field, 0.5);
    EXPECT_LT(largest_drift(run, [](const Diagnostics& row) { return row.momentum; }), 1e-12)
        << method;
  }
}

TEST(LocalSolver, GivesTheSpectralSolversLandauRate) {
  const auto difference_on = [](int points) {
    const auto rate = [&](const std::string& solver) {
      const Overrides changes{fmt::format("space.points={}", points), "field.solver=" + solver};
      return fit_standing_wave(simulate(shipped_case("landau", changes)).rows, {5, 30}).gamma;
    };
    const double difference = std::abs(rate("local") - rate("spectral"));
    fmt::print("  difference on {} points = {:.2g}\n", points, difference);
    return difference;
  };
  EXPECT_NEAR(order_of(difference_on(16), difference_on(32)), 8, 0.2);
  EXPECT_LT(difference_on(64), 1e-11);
}

}  // namespace
}  // namespace vlasotile
