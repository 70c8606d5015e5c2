#include <gmock/gmock.h>

#include <functional>

#include "tests/case/sample_case.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile {
namespace {

using sample::landau;
using sample::replaced;

void expect_refusal(const std::function<void()>& action, const std::string& origin,
                    const std::string& part) {
  using namespace testing;
  EXPECT_THAT(action, ThrowsMessage<InputError>(
                          AllOf(StartsWith(origin + ": "), HasSubstr(part), Not(HasSubstr("\n")))));
}

/// `where` is what follows the file's name.
void refuses_text(const std::string& text, const std::string& where, const std::string& part) {
  expect_refusal([&] { sample::parse(text); }, "landau.toml" + where, part);
}

void refuses_edit(const char* from, const char* to, const std::string& where,
                  const std::string& part) {
  refuses_text(replaced(landau, from, to), where, part);
}

void refuses_override(const std::string& argument, const std::string& part) {
  expect_refusal([&] { sample::parse(landau, {argument}); },
                 "command line: " + argument.substr(0, argument.find('=')), part);
}

void refuses_initial(const std::string& formula, const std::string& part) {
  refuses_override("species.electrons.initial=" + formula, part);
}

TEST(Refusal, AnUnknownNameGetsTheNearestSpelling) {
  refuses_edit("v_points", "v_pionts", ":9: species.electrons.v_pionts", "mean \"v_points\"");
  refuses_edit("dt", "DT", ":12: time.DT", "mean \"dt\"");
  refuses_edit("[time]", "[tmie]", ":11: tmie", "mean \"time\"");
  refuses_edit("[species.", "[specie.", ":7: specie", "mean \"species\"");
  refuses_edit("[time]\n", "", ":11: species.electrons.dt", "mean \"time.dt\"");
  refuses_text(landau + "[plotting]\n", ":14: plotting", "the sections are");
  refuses_text("'time.dt' = 1\n" + landau, ":1: \"time.dt\"", "unknown");
  refuses_override("dt=1", "mean \"time.dt\"");
  refuses_override("scheme.colour=1", "[scheme] has method");
  refuses_override("time=1", "is a section");
  refuses_override("scheme.method=strnag", "mean \"strang\"");
  refuses_override("parallel.variant=tasklast", "mean \"task-last\"");
  refuses_edit("alpha*", "alhpa*", ":10: species.electrons.initial", "mean \"alpha\"");
  refuses_initial("sqr(v)", "mean \"sqrt\"");
}

TEST(Refusal, AnOverrideThatWouldDoNothingIsATypo) {
  refuses_override("constants.kk=0.4", "mean \"k\"");
  refuses_override("species.electron.mass=2", "mean \"electrons\"");
  refuses_override("species.ions.mass=2", "it has electrons");
}

TEST(Refusal, AMalformedOverrideShowsTheForm) {
  for (const char* argument : {"time.dt", "=1", "time dt=1"}) {
    expect_refusal([&] { sample::parse(landau, {argument}); }, "command line", "KEY=VALUE");
  }
  refuses_override("time.dt=", "missing");
  refuses_override("time.dt=1#2", "\"#\" has no meaning");
}

TEST(Refusal, AMissingOrConflictingKeyIsNamed) {
  refuses_edit("dt = 0.1\n", "", ":11: time.dt", "required");
  refuses_edit("end = 40\n", "", ":11: time.end", "or steps");
  refuses_text(landau + "steps = 3\n", ":13: time.end", "landau.toml:14");
  refuses_text(landau + "dt = 3\n", ":14: time.dt", "once");
  refuses_text(landau + sample::ions, ":7: species.electrons.charge", "required");
  refuses_text("[space]\nrange = [0, 1]\npoints = 4\n", "", "no species");
  refuses_edit("[species.electrons]", "[species]", ":10: species.initial", "[species.electrons]");
  refuses_edit("electrons", "2nd", ":7: species.2nd", "a letter, then");
}

TEST(Refusal, ALaterFormatIsNamedBeforeItsUnknownKeys) {
  refuses_text("format = 2\n" + landau + "[future]\n", ":1: format", "must be 1");
}

TEST(Refusal, AValueOfTheWrongTypeOrRangeShowsWhatIsAllowed) {
  refuses_override("time.dt=true", "a number");
  refuses_override("time.dt=0", "greater than 0");
  refuses_override("time.dt=k - 1", "\"k - 1\" = -0.5");
  refuses_override("species.electrons.mass=-1", "greater than 0");
  refuses_override("space.points=64.5", "whole number");
  refuses_override("space.points=0", "from 1 to");
  refuses_override("space.points=2^26 + 1", "67108864");
  refuses_override("space.range=[1,1]", "max > min");
  refuses_override("space.range=[-1e308,1e308]", "finite length");
  refuses_override("space.range=3", "[min, max]");
  refuses_edit("[0, \"2*pi/k\"]", "[1, 1.000000000000001]", ":6: space.points", "too narrow");
  refuses_override("time.end=-1", "at least time.start");
  refuses_override("time.end=1e300", "the limit");
  refuses_override("time.steps=-1", "from 0 to");
  refuses_override("scheme.degree=4", "3, 5, 7 or 9");
  refuses_override("parallel.tile=64", "[x points, v points]");
  refuses_override("parallel.tile=[0,8]", "from 1 to");
  refuses_override("output.modes=1025", "1024");
  refuses_override("output.snapshot_every=2.5", "\"5/dt\"");
  refuses_override("output.snapshot_every=never", "0 for never");
  refuses_override("output.snapshot_every=-1/dt", "whole number of steps");
  refuses_initial("[1,2]", "a formula");
}

TEST(Refusal, NumbersMustBeFinite) {
  for (const char* value : {"inf", "nan", "1/0", "sqrt(-1)"}) {
    refuses_override(std::string("constants.k=") + value, "finite");
    refuses_override(std::string("field.external=") + value, "finite");
  }
  refuses_override("time.dt=1e999", "too large");
}

TEST(Refusal, ADecimalCommaIsNeverMisread) {
  refuses_edit("0.1", "0,1", ":12: time.dt", "decimal comma");
  refuses_edit("[-6, 6]", "[-6,5, 6,5]", ":8: species.electrons.v_range", "decimal comma");
  refuses_override("time.dt=1,5", "decimal comma");
  for (const char* formula : {"0,5*v", "(1,5)*v", "exp(0,5)", "v*(1 + 0,5*x)"}) {
    refuses_initial(formula, "decimal comma");
  }
}

TEST(Refusal, AVariableMustBelongToItsFormula) {
  refuses_initial("v*t", "formula in x and v");
  refuses_override("field.external=v", "formula in x and t");
  refuses_override("time.dt=x", "only constants");
  refuses_override("time.dt=noise(1)", "varies with x");
}

TEST(Refusal, AMalformedFormulaIsExplained) {
  refuses_initial("v=3", "==");
  refuses_initial("2v", "write *");
  refuses_initial("1 000", "operator is missing");
  refuses_initial("k(x)", "k*(...)");
  refuses_initial("sin", "sin(...)");
  refuses_initial("sin()", "no arguments");
  refuses_initial("(v", "parentheses");
  refuses_initial("v +", "ends too soon");
  refuses_initial("(v ? 1) : 2", "c ? a : b");
  refuses_initial("v ? 1", "c ? a : b");
  refuses_initial("v * / 2", "out of place");
  refuses_initial("- -v", "out of place");
  refuses_initial("v * * 2", "write * or **");
  refuses_initial("1.2.3", "malformed");
  refuses_initial("v)", "parentheses");
  refuses_initial("v : 2", "c ? a : b");
  refuses_initial("min(v ? 1, 2)", "comma");
  refuses_initial("0 < v < 1", "do not chain");
  refuses_initial("maxwellian(v)", "takes 3 arguments");
  refuses_initial("2*\u03c0", "not ASCII");
  refuses_initial("''", "empty");
  refuses_initial("v" + std::string(4096, '+'), "4096; move parts of it to [functions]");
}

TEST(Refusal, AnotherLanguagesSpellingIsTranslated) {
  const std::vector<std::pair<std::string, std::string>> advice{
      {"exp(-vx^2)", "for vx write v"},
      {"exp(-V^2)*cos(X)", "for V write v; for X write x"},
      {"v > 0 and x > 1 or v < 3", R"(for "and" write &&; for "or" write ||)"},
      {"not v", "write (c) == 0"},
      {"v.gt.0 .and. x .le. 1", "for .gt. write >; for .and. write &&; for .le. write <="},
      {"v/2.d0", "for 2.d0 write 2.e0"},
      {"1D-3*v", "for 1D-3 write 1e-3"},
      {"0.5_dp*v", "for 0.5_dp write 0.5"},
      {"v/1_000", "for 1_000 write 1000"},
      {"dexp(v)", "for dexp write exp"},
      {"merge(1, 0, v > 0)", "where(c, a, b)"},
      {"v /= 0", R"(for "/=" write !=)"},
      {"exp(-v.^2/2).*cos(x)./2", R"(for ".^" write ^; for ".*" write *; for "./" write /)"},
      {"v ~= 0", R"(for "~=" write !=)"},
      {"@(x, v) v", "the expression alone"},
      {"v;", R"(for ";" write nothing)"},
      {"1 if v > 0 else 2", "write c ? a : b"},
      {"np.exp(-v**2)/np.sqrt(np.pi)",
       "for np.exp write exp; for np.sqrt write sqrt; for np.pi write pi"},
      {"scipy.special.gammaln(v)", "for scipy.special.gammaln write lgamma"},
      {"np.random.rand()", "noise(seed)"},
      {"std::exp(M_PI*v)", "for std::exp write exp; for M_PI write pi"},
      {"arctan(v)", "for arctan write atan"},
      {"(v > 0) & (x > 0)", R"(for "&" write &&)"},
      {"sind(x)", "in radians"},
      {"v + ...", R"(for "..." write nothing)"},
      {"v ! the speed", "nothing if it starts a comment"},
      {"x % 2", "mod(a, b)"},
      {"x // 2", "floor(a/b)"},
      {"lambda x, v: v", "the expression alone"},
      {"heaviside(v, 0.5)", "write heaviside(a)"},
      {"v/T", "unknown name \"T\"; define it under [constants]"}};
  for (const auto& [formula, words] : advice) refuses_initial(formula, words);
  refuses_override("field.external=sin(time)", "for time write t");
  refuses_override("time.dt=1.d-1", "for 1.d-1 write 1.e-1");
  refuses_edit("0.1", "0.1;", ":12: time.dt", "remove the ;");
  refuses_text("% Landau damping\n" + landau, ":1", "start a comment with #");
}

TEST(Refusal, RandomModesMustBeHarmonicsThatTheGridHolds) {
  for (const char* arguments :
       {"1, 0, 4", "1, 5, 4", "1, 1, 2.5", "v, 1, 4", "1, 1, x", "1, 1, 1e9"}) {
    refuses_initial(std::string("random_modes(") + arguments + ")", "1 <= first <= last");
  }
  refuses_initial("random_modes(1, 1, 32)", "raise space.points above 64");
  refuses_override("time.dt=random_modes(1, 1, 2)", "varies with x");
}

TEST(Refusal, AFunctionMustFitWhereItIsUsed) {
  const std::string text = landau + "[functions]\nphi = 'cos(x - t)'\nw = 'v^2/2 - phi'\n";
  const auto refuses = [&](const std::string& argument, const std::string& part) {
    expect_refusal([&] { sample::parse(text, {argument}); },
                   "command line: " + argument.substr(0, argument.find('=')), part);
  };
  refuses("species.electrons.initial=exp(-w)", "functions.phi: the variable t cannot be used");
  refuses("field.external=w", "functions.w: the variable v cannot be used");
  refuses("time.dt=phi", "the variable x cannot be used");
  refuses("field.external=phi(x)", "write phi alone");
  refuses("field.external=phj", "mean \"phi\"");
  refuses("functions.phj=x", "no such function");
  refuses("functions.w=v +", "ends too soon");
  refuses("functions.w=2*w", "w -> w");
  refuses_text(text + "k = 'x'\n", ":17: functions.k", "constants.k is given too");
  refuses_text(text + "g(x) = 'x'\n", ":17", "names no arguments");
  refuses_text(text + "'g(x)' = 'x'\n", ":17: functions.\"g(x)\"", "write g = ");
  refuses_edit("k = 0.5", "k = 'x/2'", ":2: constants.k", "belongs under [functions]");
}

TEST(Refusal, ConstantsHaveFreeNamesAndNoCycles) {
  refuses_edit("k = 0.5", "k = 'w'\nw = '2*k'", ":3: constants.w", "w -> k -> w");
  refuses_override("constants.k=k", "k -> k");
  refuses_edit("k = 0.5", "pi = 3", ":2: constants.pi", "taken");
  refuses_edit("k = 0.5", "k = 1\nexp = 2", ":11: species.electrons.initial", "hides the function");
}

TEST(Refusal, BadSyntaxOrEncodingNamesTheRemedy) {
  refuses_edit("\"2*pi/k\"", "\u201c2*pi/k\u201d", ":5: space.range", "curly quotes");
  refuses_edit("-6", "\u22126", ":8: species.electrons.v_range", "plain -");
  refuses_edit("initial = ", R"(initial_file = "runs\old.h5" #)",
               ":10: species.electrons.initial_file", "with /");
  refuses_edit("0.1", "2*pi/200", ":12: time.dt", "\"quotes\"");
  refuses_text(landau + "# d\xe9j\xe0\n", ":14", "UTF-8");
  refuses_text(std::string("\xff\xfe[\0", 4), "", "UTF-16");
  refuses_text(replaced(std::string(30'000, 'a'), "a", "a.") + "a = 1", "", "full stops");
  refuses_text("```toml\n" + landau + "```\n", ":1", "remove the ```");
  refuses_edit("k = ", "k\u00a0= ", ":2", "invisible space");
  refuses_text(" \n", "", "empty");
  refuses_text(landau + std::string(70'000, '#'), "", "65536 bytes");
}

TEST(Refusal, APathThatIsNoCaseFileIsExplained) {
  const auto refuses_path = [](const std::string& path, const char* part) {
    expect_refusal([&] { static_cast<void>(read_case_file(path)); }, path, part);
  };
  refuses_path(VLASOTILE_SOURCE_DIR, "directory");
  refuses_path(VLASOTILE_SOURCE_DIR "/absent.toml", "cannot read");
  refuses_path("/dev/zero", "larger than");
}

}  // namespace
}  // namespace vlasotile
