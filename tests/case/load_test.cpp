#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <locale>
#include <numbers>

#include "base/choices.hpp"
#include "case/difference.hpp"
#include "case/keys.hpp"
#include "tests/case/sample_case.hpp"

namespace vlasotile {
namespace {

using sample::landau;
using sample::parse;
using sample::replaced;
using std::numbers::pi;

TEST(Load, FillsInTheDefaults) {
  const Case c = parse(landau);
  EXPECT_EQ(c.x.max, 4 * pi);
  EXPECT_EQ(c.x.points, 64);
  ASSERT_EQ(c.species.size(), 1U);
  EXPECT_EQ(c.species[0].charge, -1);
  EXPECT_EQ(c.species[0].mass, 1);
  EXPECT_EQ(c.species[0].v.min, -6);
  EXPECT_EQ(c.species[0].v.points, 256);
  EXPECT_EQ(c.species[0].v_boundary, Boundary::zero);
  EXPECT_EQ(c.species[0].initial.origin, "landau.toml:10: species.electrons.initial");
  EXPECT_EQ(c.field.coupling, 1);
  EXPECT_FALSE(c.field.external);
  EXPECT_EQ(c.time.steps, 400);
  EXPECT_EQ(c.scheme.method, Method::strang);
  EXPECT_EQ(c.scheme.degree, 5);
  EXPECT_EQ(c.parallel.variant, "persistent");
  EXPECT_FALSE(c.parallel.tile);
  EXPECT_EQ(name_of(c.parallel.simd), "auto");
  EXPECT_EQ(c.output.diagnostics.interval, 1);
  EXPECT_EQ(c.output.snapshots.interval, Cadence::ends_only);
  EXPECT_EQ(c.output.modes, 4);
}

TEST(Load, OverridesNeedNoQuotesAndMayBeFormulas) {
  const Case c = parse(
      landau,
      {"time.dt=2*pi/200", "constants.k=0.4", "parallel.tile=[max(8,32), 16]",
       "scheme.method=unsplit", "scheme.degree=9", "parallel.simd='avx2'", "field.external=-x",
       "field.coupling=0", "species.electrons.v_range=[-pi,\"2*pi\"]", "output.modes=0",
       "species.electrons.v_boundary=periodic", "space.points=1", "space.points=0.3/0.1"});
  EXPECT_EQ(c.time.dt, 2 * pi / 200);
  EXPECT_EQ(c.x.max, 2 * pi / 0.4);
  EXPECT_EQ(c.x.points, 3);
  EXPECT_EQ(c.parallel.tile, (std::array{32, 16}));
  EXPECT_EQ(c.scheme.method, Method::unsplit);
  EXPECT_EQ(c.scheme.degree, 9);
  EXPECT_EQ(c.parallel.simd, Simd::avx2);
  EXPECT_EQ(c.field.external.value().text, "-x");
  EXPECT_EQ(c.field.coupling, 0);
  EXPECT_EQ(c.species[0].v.max, 2 * pi);
  EXPECT_EQ(c.species[0].v_boundary, Boundary::periodic);
  EXPECT_EQ(c.species[0].initial.definitions.constants.at("k"), 0.4);
  EXPECT_EQ(c.output.modes, 0);
}

TEST(Load, OverridingEndOrStepsDropsTheOther) {
  EXPECT_EQ(parse(landau, {"time.steps=7"}).time.steps, 7);
  EXPECT_EQ(parse(replaced(landau, "end = 40", "steps = 3"), {"time.end=2"}).time.steps, 20);
  EXPECT_EQ(parse(landau, {"time.steps=7", "time.end=1"}).time.steps, 10);
}

TEST(Load, StepsReachTheEndDespiteRounding) {
  EXPECT_EQ(parse(landau, {"time.dt=0.01", "time.end=0.07"}).time.steps, 7);
  EXPECT_EQ(parse(landau, {"time.start=-1", "time.end=0.05"}).time.steps, 11);
  EXPECT_EQ(parse(landau, {"time.end=0"}).time.steps, 0);
}

TEST(Load, AVariantPresetsTheModesThatTheUserLeftAlone) {
  const std::string text = landau + "[parallel]\nghosts = 'alias'\n";
  for (const std::string& source : {text, parse(text).resolved_toml}) {
    const ParallelModes modes =
        parse(source, {"parallel.reduction=merged", "parallel.variant=task-last"}).parallel.modes;
    EXPECT_EQ(modes.decomposition, Decomposition::strips);
    EXPECT_EQ(modes.messages, Messages::per_piece);
    EXPECT_EQ(modes.ghosts, Ghosts::alias);
    EXPECT_EQ(modes.reduction, Reduction::merged);
  }
}

TEST(Load, SpeciesAreOrderedByName) {
  const Case c = parse(landau + sample::ions, {"species.electrons.charge=-2"});
  ASSERT_EQ(c.species.size(), 2U);
  EXPECT_EQ(c.species[0].name, "Ions");
  EXPECT_EQ(c.species[0].mass, 100);
  EXPECT_EQ(c.species[1].charge, -2);
}

TEST(Load, OverridesMayAddAWholeSpeciesOrAConstantThatIsUsed) {
  const Case c = parse(
      landau, {"species.electrons.charge=-1", "constants.q=2", "species.ions.charge=q",
               "species.ions.v_range=[-1,1]", "species.ions.v_points=8", "species.ions.initial=1"});
  EXPECT_EQ(c.species.at(1).charge, 2);
}

TEST(Load, ConstantsComeInAnyOrderAndShadowFunctions) {
  const Case c = parse(replaced(landau, "k = 0.5", "k = 'erf/z'\nerf = 'z - 1'\nz = 4\ne1 = 1e1"));
  EXPECT_EQ(c.values.at("constants.k"), "0.75");
}

TEST(Load, ACadenceFormulaRoundsToAtLeastOneStep) {
  const auto interval = [](const std::string& every) {
    return parse(landau, {"output.snapshot_every=" + every}).output.snapshots.interval;
  };
  EXPECT_EQ(interval("5/dt"), 50);
  EXPECT_EQ(interval("0.26/dt"), 3);
  EXPECT_EQ(interval("0.01/dt"), 1);
  EXPECT_EQ(interval("0"), Cadence::never);
  EXPECT_EQ(interval("Ends"), Cadence::ends_only);
}

TEST(Load, OnlyAConstantZeroIsNoDrive) {
  EXPECT_FALSE(parse(landau, {"field.external=k - 0.5"}).field.external);
  EXPECT_TRUE(parse(landau, {"field.external=0.1"}).field.external);
  EXPECT_TRUE(parse(landau, {"field.external=t"}).field.external);
}

TEST(Load, UntidyFilesReadAsTheCleanOne) {
  const std::string clean = landau + "[parallel]\nvariant = 'task-last'\nmessages = 'per-rank'\n";
  for (const std::string& text :
       {"\xef\xbb\xbf" + clean, replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"),
        replaced(clean, " ", "\t"), replaced(clean, "= 64", "= 64.0"),
        replaced(clean, "v^2", "v ** 2"), replaced(clean, "task-last", "Task_Last"),
        replaced(clean, "per-rank", "PER_RANK"),
        replaced(clean, "= 40", "= '4*10'  # d\u00e9but")}) {
    EXPECT_EQ(parse(text).values, parse(clean).values) << text;
  }
}

TEST(Load, TheLocaleChangesNothing) {
  struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::vector<std::string> overrides{"time.dt=0.125*1.5", "space.points=4096"};
  const std::locale previous = std::locale::global(std::locale(std::locale(), new DecimalComma));
  const std::string localised = parse(landau, overrides).resolved_toml;
  std::locale::global(previous);
  EXPECT_EQ(localised, parse(landau, overrides).resolved_toml);
}

TEST(ResolvedToml, ReadsBackAsTheSameCase) {
  const Case first =
      parse(landau + sample::ions,
            {"species.electrons.charge=-0.30000000000000004", "time.dt=pi/7", "time.start=-1e-300",
             "constants.alpha=1.2345678901234567e19", "field.coupling=5e-324",
             "parallel.variant=task-last", "field.external=sin(x)\n\t* t", "parallel.tile=[8,2^4]",
             "output.snapshot_every=5/dt"});
  const Case second = parse(first.resolved_toml);
  EXPECT_EQ(second.resolved_toml, first.resolved_toml);
  EXPECT_EQ(second.values, first.values);
  EXPECT_EQ(second.time.dt, pi / 7);
  EXPECT_EQ(second.time.start, -1e-300);
  EXPECT_EQ(second.field.coupling, 5e-324);
  EXPECT_EQ(second.species[1].charge, -0.30000000000000004);
  EXPECT_EQ(second.species[1].initial.definitions.constants.at("alpha"), 1.2345678901234567e19);
}

TEST(Functions, MayUseConstantsAndEachOtherInAnyOrderAndAreWrittenBack) {
  const std::string text = landau + "[functions]\na = 'z * t'\nz = 'k * x'\nhalf = 'k / 2'\n";
  const Case first = parse(text, {"field.external=a", "constants.alpha=half", "time.dt=half"});
  EXPECT_EQ(first.time.dt, 0.25);
  const Case second = parse(first.resolved_toml);
  EXPECT_EQ(second.values, first.values);
  double value = 0;
  FormulaEvaluator(second.field.external.value(), {0, 6, 1}).evaluate(5, 0, {&value, 1});
  EXPECT_EQ(value, 7.5);
}

TEST(Functions, ChangeThePhysicsOnlyIfAFormulaUsesThem) {
  const std::string text =
      replaced(landau, "[space]", "c = 1\n[space]") +
      "[functions]\na = 'z*t'\nz = 'c*x'\nspare = 'x'\n[field]\nexternal = 'a'\n";
  const auto changed_key = [&](const std::string& argument) {
    return difference_in_physics(parse(text), parse(text, {argument})).value_or(Difference{}).key;
  };
  EXPECT_EQ(changed_key("functions.z=c*x^2"), "functions.z");
  EXPECT_EQ(changed_key("constants.c=2"), "constants.c");
  EXPECT_EQ(changed_key("species.electrons.density=2"), "species.electrons.density");
  EXPECT_EQ(changed_key("functions.z=c * x"), "");
  EXPECT_EQ(changed_key("functions.spare=t"), "");
}

TEST(Constants, MayHaveTheNamesOfBuiltInsAndOfOtherLanguagesWords) {
  const std::string text =
      replaced(landau, "[space]", "gamma = 2\nmod = 3\nvx = 5\nd0 = 7\n[space]");
  EXPECT_EQ(parse(text, {"time.dt=gamma*mod*vx*d0"}).time.dt, 210);
}

TEST(ResolvedToml, StillFollowsItsConstants) {
  EXPECT_EQ(parse(parse(landau).resolved_toml, {"constants.k=1"}).x.max, 2 * pi);
}

TEST(Values, HoldEvaluatedNumbersAndDefaults) {
  const auto values = parse(landau, {"species.electrons.initial=2 * v**2"}).values;
  EXPECT_EQ(values.at("space.range"), "[0, 12.566370614359172]");
  EXPECT_EQ(values.at("species.electrons.initial"), "\"2*v^2\"");
  EXPECT_EQ(values.at("time.steps"), "400");
  EXPECT_EQ(values.at("parallel.messages"), "\"per-rank\"");
}

TEST(Manual, HoldsTheCurrentKeyTable) {
  const char* path = VLASOTILE_SOURCE_DIR "/docs/case-file.md";
  std::string page = read_case_file(path);
  const std::string table = case_file::key_table_markdown();
  const std::size_t begin = page.find(table.substr(0, table.find('\n')));
  ASSERT_NE(begin, std::string::npos);
  const std::size_t length = page.find("\n\n", begin) + 1 - begin;
  if (std::getenv("VLASOTILE_UPDATE_DOCS") != nullptr) {
    std::ofstream(path) << page.replace(begin, length, table);
    GTEST_SKIP() << "rewrote " << path;
  }
  EXPECT_EQ(page.substr(begin, length), table)
      << "rerun with VLASOTILE_UPDATE_DOCS=1 to rewrite it";
}

}  // namespace
}  // namespace vlasotile
