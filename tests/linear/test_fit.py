"""--fit on real runs, against roots from the Faddeeva function."""

import launch
import pytest

import vlasotile
from vlasotile import _plot_command

LANDAU = {0.4: 1.285057 - 0.066128j, 0.5: 1.415662 - 0.153359j}


def run(folder, case, *overrides):
    launch.run(launch.CONFIGS / f"{case}.toml", "space.points=32", *overrides, "-o", folder)


def fit(capsys, folder, *options):
    """Return the exit status, the printed rows by name, and all that was printed."""
    status = _plot_command.main([str(folder), "--fit", *map(str, options)])
    out, err = capsys.readouterr()
    rows = [line.split() for line in out.splitlines() if line.startswith(("  fit", "  theory"))]
    return status, {row[0]: complex(float(row[1]), float(row[2])) for row in rows}, out + err


def assert_close(value, exact, tolerance):
    assert (value.real, value.imag) == pytest.approx((exact.real, exact.imag), rel=tolerance)


@pytest.mark.parametrize(
    ("case", "window", "kind", "exact", "tolerance"),
    [
        ("landau", (5, 30), "standing", LANDAU[0.5], 0.002),
        ("two-stream", (30, 45), "purely growing", 0.225844j, 0.005),
        ("bump-on-tail", (25, 40), "travelling", 1.001218 + 0.198098j, 0.01),
        ("ion-acoustic", (100, 450), "standing", 0.0550796 - 0.00353428j, 0.01),
        ("jeans", (5, 12), "purely growing", 0.687202j, 0.005),
    ],
)
def test_shipped_cases(tmp_path, capsys, case, window, kind, exact, tolerance):
    run(tmp_path, case, f"time.end={window[1]}")
    status, rows, text = fit(capsys, tmp_path, *window)
    assert status == 0
    assert f"a {kind} wave" in text
    assert "warning" not in text
    assert_close(rows["theory"], exact, 2e-5)
    assert_close(rows["fit"], exact, tolerance)
    assert (tmp_path / "fit.png").read_bytes().startswith(b"\x89PNG")


MIRRORS = (
    "space.range=[0,'pi/k']",
    "field.background=1",
    *(f"wall.{side}.particles=reflect" for side in ("left", "right")),
    "wall.right.potential=0",
)
SINK = ("species.electrons.sink_rate=k/5", "species.electrons.sink_target=maxwellian(v,0,1)")
ION_SOUND = (
    "species.electrons.charge=1",
    "species.electrons.v_range=[-2.6,2.6]",
    "species.electrons.initial=2*(1 + 0.001*cos(k*x))*maxwellian(v,0,sqrt(0.1))",
    "field.coupling=0.5",
    "boltzmann.temperature=1",
    "time.end=100",
)


@pytest.mark.parametrize(
    ("keys", "window", "exact"),
    [
        ((*MIRRORS, "wall.left.field=0", *SINK), (10, 30), LANDAU[0.5] - 0.1j),
        ((*ION_SOUND, "boltzmann.density=7"), (40, 100), 0.548034 - 0.016219j),
        ((*ION_SOUND, "boltzmann.model=linear"), (40, 100), 0.548034 - 0.016219j),
    ],
    ids=["mirrors and a sink", "Boltzmann electrons", "linear ones"],
)
def test_bounded_plasmas(tmp_path, capsys, keys, window, exact):
    run(tmp_path, "landau", *keys)
    status, rows, text = fit(capsys, tmp_path, *window)
    assert (status, "k = 0.5," in text, "warning" in text) == (0, True, False)
    assert_close(rows["theory"], exact, 5e-5)
    assert_close(rows["fit"], exact, 0.002)


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ((*MIRRORS, "wall.left.potential=0"), "couple the odd modes"),
        ((*MIRRORS, "wall.left.field=0", "wall.left.particles=absorb"), "the left one takes"),
        (("species.electrons.sink_rate=x/1000",), "uniform, steady sink"),
        (("field.background=1 + cos(k*x)/1000",), "field.background varies"),
    ],
)
def test_a_plasma_that_is_not_uniform_gets_no_theory(tmp_path, capsys, keys, reason):
    run(tmp_path, "landau", *keys)
    status, rows, text = fit(capsys, tmp_path, 5, 30)
    assert (status, "theory" in rows, reason in text) == (1, False, True)


def colliding(*keys):
    return tuple(f"species.electrons.collisions.{key}" for key in keys)


@pytest.mark.parametrize(
    "keys",
    [
        (),
        ("constants.nu=0.001",),
        colliding("model=bgk"),
        colliding("model=lenard-bernstein", "temperature=1"),
        (
            *colliding("model=krook", "temperature=2"),
            "species.electrons.mass=2",
            "field.coupling=2",
        ),
    ],
    ids=str,
)
def test_the_theory_takes_in_the_collisions_of_a_maxwellian(tmp_path, capsys, keys):
    run(tmp_path, "collisional-landau", *keys)
    status, rows, text = fit(capsys, tmp_path, 12, 30)
    assert (status, "the theory has collisions" in text, "warning" in text) == (0, True, False)
    assert abs(rows["fit"] - rows["theory"]) < 3e-4 < abs(rows["fit"] - LANDAU[0.5])


@pytest.mark.parametrize(
    ("keys", "left_out"),
    [
        (colliding("nu=0.01*n"), "collisions of electrons (it takes only a nu that is a number)"),
        (colliding("nu=0.01", "model=krook", "temperature=1.1"), "not the Maxwellian"),
        (colliding("nu=0.01", "model=krook", "temperature=1 + t/1e4"), "uniform, steady bath"),
        (
            (
                *colliding("with.gas=0.01"),
                "species.electrons.charge=-1",
                *(f"species.gas.{key}" for key in ("charge=0", "v_range=[-8,8]", "v_points=64")),
                "species.gas.initial=maxwellian(v,0,1)",
            ),
            "collisions between species",
        ),
    ],
)
def test_the_theory_says_which_collisions_it_leaves_out(tmp_path, capsys, keys, left_out):
    run(tmp_path, "collisional-landau", *keys)
    status, _, text = fit(capsys, tmp_path, 10, 30)
    assert (status, "the theory leaves out" in text, left_out in text) == (0, True, True)


def test_second_mode_from_fields_with_formulas_for_parameters(tmp_path, capsys):
    species = ["species.electrons.charge=-sqrt(4)", "species.electrons.mass=4*k"]
    output = ["output.snapshot_every=0", "output.fields_every=ends"]
    run(tmp_path, "landau", *species, *output, "field.coupling=k", "space.range=[0,'4*pi/k']")
    status, rows, _ = fit(capsys, tmp_path, 5, 30, "--mode", 2)
    assert status == 0
    assert_close(rows["theory"], LANDAU[0.5], 2e-5)
    assert_close(rows["fit"], LANDAU[0.5], 0.005)


def test_what_is_unknown_gets_a_reason_and_no_number(tmp_path, capsys):
    run(tmp_path, "landau", "output.snapshot_every=0")
    status, rows, text = fit(capsys, tmp_path, 5, 5.5)
    assert (status, rows) == (1, {})
    assert "error: no fit: " in text
    assert "error: no theory: the run kept no initial f" in text
    status, _, text = fit(capsys, tmp_path, 5, 30, "--mode", 9)
    assert status == 2
    assert "output.modes=9" in text


def wave(*overrides):
    """A small Langmuir wave at k = 0.4, in a plasma that may drift."""
    case = {
        "constants": {"k": 0.4, "u": 0, "alpha": 1e-4},
        "space": {"range": [0, "2*pi/k"], "points": 32},
        "species.electrons": {
            "v_range": ["u-8", "u+8"],
            "v_points": 512,
            "initial": "(1 + alpha*cos(k*x)) * maxwellian(v, u, 1)",
        },
        "time": {"dt": 0.1, "end": 80},
    }
    return vlasotile.run(case, dict(override.split("=") for override in overrides))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("window", [(), (10, 80), (10,)])
def test_a_drifting_plasma_has_two_waves_in_one_mode(window):
    forward, backward = wave("constants.u=0.5").fit(*window)
    for found, exact in ((forward, LANDAU[0.4] + 0.2), (backward, 0.2 - LANDAU[0.4].conjugate())):
        assert_close(found.value, exact, 0.002)
        assert found.root == pytest.approx(exact, rel=1e-5)
        assert (found.kind, 0 < found.gamma_error < 1e-5) == ("travelling", True)


def test_the_command_lists_the_other_wave_and_takes_the_folder_after_a_bare_fit(capsys):
    run = wave("constants.u=0.5")
    assert _plot_command.main(["--fit", str(run.folder), "--format", "pdf"]) == 0
    (other,) = [line.split() for line in capsys.readouterr().out.splitlines() if "  trav" in line]
    assert_close(complex(*map(float, other[1:3])), 0.2 - LANDAU[0.4].conjugate(), 0.002)
    assert (run.folder / "fit.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("case", "exact", "saturation"),
    [("two-stream", 0.225844j, 60), ("bump-on-tail", 1.001218 + 0.198098j, 63)],
)
def test_a_chosen_window_ends_before_saturation(tmp_path, case, exact, saturation):
    run(tmp_path, case, "time.end=300")
    found = vlasotile.load(tmp_path).fit()[0]
    assert_close(found.value, exact, 0.001)
    assert 40 < found.window[1] < saturation


def test_a_chosen_window_waits_for_the_wave_that_lasts(tmp_path):
    run(tmp_path, "ion-acoustic")
    assert_close(vlasotile.load(tmp_path).fit()[0].value, 0.0550796 - 0.00353428j, 0.002)


def test_a_weak_beam_is_found_beside_a_langmuir_wave_of_nearly_its_frequency():
    beam = "(1 + alpha*cos(k*x)) * (0.999*maxwellian(v, 0, 1) + 0.001*maxwellian(v, 5.8, 0.4))"
    keys = {"constants.k": 0.18, "space.points": 32, "species.electrons.initial": beam}
    run = vlasotile.run(launch.CONFIGS / "bump-on-tail.toml", keys | {"time.end": 300})
    assert_close(run.fit()[0].value, 1.00589 + 0.02644j, 0.005)


@pytest.mark.filterwarnings("ignore:the fit is far from the root")  # By the error of dt.
def test_a_slow_decay_just_past_a_cutoff_is_fitted():
    run = vlasotile.run(launch.CONFIGS / "two-stream.toml", {"constants.k": 0.52})
    for window in ((), (30, 80)):
        found = run.fit(*window)[0]
        assert (found.kind, found.gamma) == ("purely damped", pytest.approx(-0.005, abs=5e-4))


def test_a_chosen_window_ends_before_recurrence():
    with pytest.warns(vlasotile.VlasotileWarning, match="recurrence"):
        run = wave("species.electrons.v_points=64", "time.end=200")
    found = run.fit()[0]
    assert_close(found.value, LANDAU[0.4], 0.002)
    assert found.window[1] < 2 * 3.1416 / (0.4 * 0.25)


def test_a_gamma_that_the_grid_has_made_is_named():
    keys = ("constants.k=0.2", "constants.alpha=1e-8", "space.points=8", "time.end=300")
    run = wave(*keys, "species.electrons.v_points=1024")
    with pytest.warns(vlasotile.VlasotileWarning, match=r"28.* times the root's -5.5"):
        run.fit(20, 300)


def test_an_aliased_frequency_is_named_and_its_remedy_works():
    keys = ("constants.k=0.3", "constants.alpha=1e-7", "time.end=200")
    with pytest.raises(vlasotile.NoFitError, match=r"aliased.* 1.16 .*every to 21 or less"):
        wave(*keys, "output.diagnostics_every=52").fit(10, 200)
    found = wave(*keys, "output.diagnostics_every=21").fit(10, 200)[0]
    assert_close(found.value, 1.159846 - 0.012620j, 0.005)
    without_theory = wave(*keys, "output.diagnostics_every=52", "output.snapshot_every=0")
    with pytest.warns(vlasotile.VlasotileWarning) as caught:
        without_theory.fit(10, 200)
    assert "may be aliased by a multiple of 1.208" in str(caught[-1].message)


ION_SOUND_AND_LANGMUIR = {
    "space": {"range": [0, "20*pi"], "points": 16},
    "species.electrons": {
        "charge": -1,
        "v_range": [-6.4, 6.4],
        "v_points": 1024,
        "initial": "(1 + 1e-3*sin(x/10)) * maxwellian(v, 0, 1)",
    },
    "species.ions": {
        "charge": 10,
        "mass": 18360,
        "v_range": [-0.006, 0.006],
        "v_points": 64,
        "initial": "0.1 * (1 + 1e-3*sin(x/10)) * maxwellian(v, 0, sqrt(0.01/18360))",
    },
    "time": {"dt": 0.5, "end": 5000},
}


@pytest.mark.filterwarnings("ignore:gamma is")
def test_ion_sound_is_found_beside_langmuir_waves_even_if_those_are_aliased():
    run = vlasotile.run(ION_SOUND_AND_LANGMUIR)
    for window in ((500, 5000), ()):
        frequencies = sorted(found.omega for found in run.fit(*window) if found.omega > 0)
        assert frequencies == pytest.approx([0.002325, 1.0155], rel=0.011)
    sparse = vlasotile.run(ION_SOUND_AND_LANGMUIR, {"output.diagnostics_every": 20})
    with pytest.warns(vlasotile.VlasotileWarning, match="left out.*aliased"):
        forward, backward = sparse.fit(500, 5000)
    assert abs(forward.omega - 0.002325) < forward.gamma_error < 0.01 * forward.omega
    assert backward.omega == pytest.approx(-forward.omega)


@pytest.mark.parametrize(
    ("shape", "status", "text"),
    [
        ("exp(-(x - 6)^2)", 1, "for a uniform plasma, and the initial density of electrons falls"),
        ("(1 + cos(k*x)/2)", 0, "leaves out this run's ripple of 50% in the initial density"),
    ],
)
def test_a_start_that_is_far_from_uniform_is_named(tmp_path, capsys, shape, status, text):
    run(tmp_path, "landau", f"species.electrons.initial={shape}*maxwellian(v,0,1)")
    found, rows, printed = fit(capsys, tmp_path, 20, 40)
    assert (found, "theory" in rows, text in printed) == (status, not status, True)
