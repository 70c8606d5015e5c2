"""Doubtful physics gets one warning that says what to change, and sound physics none."""

import json
import re

import numpy as np
import pytest
from launch import f_of, messages, refusal, run, summary_of, warnings_about

ELECTRONS = "species.electrons"
IONS = [f"{ELECTRONS}.charge=-1"] + [
    f"species.ions.{key}" for key in ("charge=1", "v_range=[-7,7]", "v_points=40")
]
PUSH = ["field.coupling=0", "time.dt=0.2"]
BULK = "(1 + alpha*cos(k*x))*maxwellian(v,0,1)"
# Electrons and ions in a sixteenth of the box, with a density of 1.
SLAB = [
    *IONS,
    "space.range=[-80,80]",
    "space.points=128",
    "functions.n=exp(-(x/5.5)^4)",
    f"{ELECTRONS}.initial=n*maxwellian(v,0,1)",
    "species.ions.initial=n*maxwellian(v,0,0.02)",
    "species.ions.v_range=[-0.25,0.25]",
    "species.ions.mass=1836",
]
# Stars that collapse to twice their density and more.
COLLAPSE = ["field.coupling=-1", f"{ELECTRONS}.v_range=[-14,14]", "time.end=12"]
# A cool plasma, whose energy passes to and fro between the field and the flow.
SLOSH = [f"{ELECTRONS}.initial=(1 + 0.4*cos(k*x))*maxwellian(v,0,0.3)"]
# A bunch in a potential well whose frequency is 1.
WELL = [
    *PUSH,
    "space.range=[-8,8]",
    "space.points=64",
    "field.external=x",
    f"{ELECTRONS}.initial=maxwellian(x,2,0.7)*maxwellian(v,0,0.7)",
    "time.steps=40",
]


def start(formula, *keys):
    return [f"{ELECTRONS}.initial={formula}", *keys]


def harmonics(ripple, end=30):
    """Harmonic m recurs at t = 90.7/m."""
    return start(f"(1 + {ripple})*maxwellian(v,0,1)", f"time.end={end}")


# The keys that go too far, those that stay just within the limit, and what the warning must say.
DOUBTS = {
    "f at the edge": ([f"{ELECTRONS}.v_range=[-5,7]"], [f"{ELECTRONS}.v_range=[-5.5,7]"], "widen"),
    "f pushed to the edge": ([*PUSH, "field.external=1"], [*PUSH, "field.external=0.7"], "t = 2 f"),
    "overflow": (
        [*PUSH, f"{ELECTRONS}.initial=1e200*exp(-v^2)"],
        [*PUSH, f"{ELECTRONS}.initial=1e100*exp(-v^2)"],
        "too large",
    ),
    "long step": (["time.dt=1.05"], ["time.dt=1"], "lower time.dt"),
    "spurious growth": (
        ["scheme.method=unsplit", "time.dt=0.2", "time.steps=55", "constants.alpha=0.01"],
        ["scheme.method=unsplit", "time.dt=0.2", "time.steps=45", "constants.alpha=0.01"],
        'by 1.11%; use scheme.method = "strang"',
    ),
    "recurrence": (["time.end=92"], ["time.end=90"], f"{ELECTRONS}.v_points above 103"),
    "dense slab": ([*SLAB, "time.dt=1.9"], [*SLAB, "time.dt=0.9"], "1.9 where the plasma is"),
    "unstable slab": ([*SLAB, "time.dt=2.5", "time.end=200"], SLAB, "lower time.dt"),
    "unsplit slab": (
        [*SLAB, "time.dt=0.4", "scheme.method=unsplit"],
        [*SLAB, "time.dt=0.1", "scheme.method=unsplit"],
        "spuriously",
    ),
    "energy": ([*SLOSH, "time.dt=0.7"], SLOSH, "though it is conserved; lower time.dt"),
    "cold plasma": (
        start("maxwellian(v,0,0.1)"),
        start("maxwellian(v,0,0.11)"),
        f"0.1, too narrow for cells of 0.139, so the grid has its density wrong; raise {ELECTRONS}."
        "v_points to 280",
    ),
    "cold plasma between the points": (
        start("maxwellian(v,0.07,0.002)"),
        start("maxwellian(v,0.07,0.2)"),
        "peak at v = 0.07 with a thermal speed of 0.002",
    ),
    "cold ions, and so a net charge and a recurrence": (
        [*IONS, "species.ions.initial=maxwellian(v,0,0.02)", "time.end=40"],
        [*IONS, "species.ions.initial=maxwellian(v,0,1)", "time.end=30"],
        "species.ions.v_points",
    ),
    "cold beam": (
        start(f"{BULK} + 1e-4*maxwellian(v,4.1,1e-6)"),
        start(f"{BULK} + 0*maxwellian(v,4.1,1e-6)"),
        "peak at v = 4.1 with a thermal speed of 1e-06",
    ),
    "cold beam in part of the box": (
        start(f"{BULK} + exp(-(x-3)^2 - (v/2-0.3)^2/1e-4)"),
        start(f"{BULK} + exp(-(x-3)^2 - (v/2-0.3)^2/1e-2)"),
        "with a thermal speed of 0.01",
    ),
    "notch": (
        start(f"{BULK}*(1 - exp(-(v-1)^2/1e-3))"),
        start(f"{BULK}*(1 - exp(-(v-1)^2/1e-1))"),
        "dip at v = 1 ",
    ),
    "no particles": (start("exp(-(v/10 - 70)^2)"), start("0"), "0 at every grid point"),
    "short wave": (harmonics("1e-3*cos(4*k*x)"), harmonics("1e-3*cos(3*k*x)"), "harmonic 4 "),
    "weak short wave": (
        harmonics("1e-3*cos(k*x) + 1e-6*cos(4*k*x)"),
        harmonics("1e-3*cos(k*x) + 1e-6*noise(1)"),
        "22.66, at which its velocity grid brings back harmonic 4",
    ),
    "band of waves": (
        harmonics("1e-3*random_modes(1,2,7)"),
        harmonics("1e-3*random_modes(1,2,7)", end=12),
        "harmonic 7",
    ),
    "small bump": (
        harmonics("1e-3*exp(-2*(x-6)^2)"),
        harmonics("0", end=100),
        "harmonic 4",
    ),
    "wave in the drift alone": (
        start("maxwellian(v,1e-4*sin(4*k*x),1)", "time.end=30"),
        start("maxwellian(v,1e-4*sin(2*k*x),1)", "time.end=30"),
        "harmonic 4",
    ),
    "wave of the drive": (
        [*harmonics("0"), "field.external=1e-3*cos(5*k*x)*exp(-(t-3)^2)"],
        [*harmonics("0"), "field.external=1e-3*cos(5*k*x)*exp(-(t-20)^2)"],
        "harmonic 5",
    ),
    "wave beyond the grid": (
        harmonics("0.01*cos(19*k*x)", end=10),
        harmonics("0.01*cos(9*k*x)", end=10),
        "raise space.points to well over 38",
    ),
    "beam outside the range": (
        start(f"{BULK} + 0.1*maxwellian(v,14,0.5)"),
        start(f"{BULK} + 0.1*maxwellian(v,4,0.5)"),
        "peak near v = 14, outside its v_range",
    ),
    "cold beam whose drift varies": (
        start(f"{BULK} + 0.1*maxwellian(v,3+0.5*sin(k*x),0.001)"),
        start(f"{BULK} + 0.1*maxwellian(v,3+0.5*sin(k*x),0.3)"),
        "v_points",
    ),
    "ripple between the points": (
        start("heaviside(2 + 0.01*cos(k*x) - abs(v))/4"),
        start("heaviside(2 + cos(k*x) - abs(v))/4"),
        "ripple of its density wrong",
    ),
    "fast drive": (
        ["field.external=0.01*cos(k*x - 20*t)", "time.dt=0.3"],
        ["field.external=0.01*cos(k*x - 20*t)", "time.dt=0.05"],
        "faster than steps of 0.3 can follow; lower time.dt",
    ),
    "pulse between the steps": (
        ["field.external=cos(k*x)*exp(-((t - 0.55)/1e-4)^2)"],
        ["field.external=cos(k*x)*exp(-((t - 0.55)/0.2)^2)"],
        "near t = 0.55 faster",
    ),
    "stiff well": ([*WELL, "time.dt=2.1"], WELL, "bounce with omega dt = 2.1"),
    "negative f": (["constants.alpha=1.5", "time.end=5"], ["constants.alpha=1"], "negative"),
    "net charge": (
        [*IONS, "species.ions.initial=1.01*maxwellian(v,0,1)"],
        [*IONS, "species.ions.initial=maxwellian(v,0,1)"],
        "net charge density of 0.01",
    ),
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_a_limit_that_is_passed_gets_one_warning(case, doubt):
    past, within, words = DOUBTS[doubt]
    (warning,) = messages(run(case, *past, "--quiet", "-o", "past"), "warning")
    assert words in warning
    assert run(case, *within, "--quiet", "-o", "within").stderr == ""


@pytest.mark.parametrize("options", [[], ["output.diagnostics_every=0"], ["--reference"]], ids=str)
def test_lost_particles_are_noticed_however_the_run_is_watched(case, options):
    (warning,) = messages(run(case, *PUSH, "field.external=2", *options), "warning")
    assert "particles are lost" in warning
    assert "the number of electrons has changed by -" in warning


WATCHES = [
    ([], 1),
    (["output.diagnostics_every=0"], 1),
    (["--reference"], 1),
    (["field.solver=local", "parallel.tile=[8,128]"], 3),
]


@pytest.mark.parametrize(("options", "ranks"), WATCHES, ids=str)
def test_a_density_that_outgrows_the_step_is_noticed(case, options, ranks):
    done = run(case, *COLLAPSE, "time.dt=0.8", "time.steps=8", *options, ranks=ranks)
    (warning,) = warnings_about("by t =", done)
    assert "grown so dense" in warning
    assert "lower time.dt" in warning
    assert warning.removeprefix("warning: ") in summary_of("output/wave")["warnings"]


@pytest.mark.parametrize(("options", "ranks"), WATCHES, ids=str)
def test_a_drift_of_energy_is_noticed_however_the_run_is_watched(case, options, ranks):
    done = run(case, *SLOSH, "time.dt=0.7", "time.steps=2", *options, ranks=ranks)
    (warning,) = warnings_about("by t =", done)
    assert "the total energy has fallen by" in warning


def test_a_drift_of_energy_is_that_of_the_whole_run_across_restarts(case):
    cool = f"{ELECTRONS}.initial=n*maxwellian(v,0,0.3)"
    coarse = [case, *SLAB, cool, "space.points=32", "time.dt=0.2"]
    (warning,) = messages(run(*coarse, "time.end=200", "-o", "whole"), "warning")
    assert "raise space.points, or" in warning
    time = float(re.search(r"by t = (\S+)", warning)[1])
    assert run(*coarse, f"time.end={time - 0.2}").stderr == ""
    assert messages(run(*coarse, f"time.end={time}", "--restart"), "warning") == [warning]


def test_a_restart_that_passes_the_recurrence_is_warned(case):
    assert run(case, *harmonics("1e-3*cos(4*k*x)", end=20)).stderr == ""
    (warning,) = messages(run(case, *harmonics("1e-3*cos(4*k*x)"), "--restart"), "warning")
    assert "harmonic 4" in warning


@pytest.mark.parametrize("cadence", [0, 1000])
def test_a_density_that_peaks_between_two_rows_is_noticed_also_after_a_restart(case, cadence):
    keys = [case, *COLLAPSE, "time.dt=0.7", f"output.diagnostics_every={cadence}"]
    (warning,) = messages(run(*keys, "time.steps=9"), "warning")
    assert "grown so dense" in warning
    assert json.loads(run(*keys, "--dry-run", "--json").stdout)["omega_p_dt"] < 1
    assert messages(run(*keys, "time.steps=10", "--restart"), "warning")[0].count("so dense") == 1


def test_a_snapshot_is_nearer_to_the_recurrence_by_its_age(case):
    run(case, "constants.alpha=1e-3", "time.end=20", "-o", "first")
    later = [f"{ELECTRONS}.initial_file=first/snapshots/data_000200.h5", "time.start=20"]
    (warning,) = messages(run(case, *later, "time.end=92", "--dry-run"), "warning")
    assert "recurrence time of electrons, 90.66" in warning


def test_two_causes_get_two_warnings(case):
    cold_ions = [*IONS, "species.ions.initial=maxwellian(v,0,0.02)"]
    grid, step = messages(run(case, *cold_ions, "time.dt=1.5", "--dry-run"), "warning")
    assert "species.ions.v_points" in grid
    assert "time.dt" in step


SOUND = {
    "waterbag": start("(1 + alpha*cos(k*x))*heaviside(2 - abs(v))", f"{ELECTRONS}.density=1"),
    "cusp": start("exp(-3*abs(v))"),
    "collapse": [*COLLAPSE, "space.points=128"],
    "many turns in a well": [*WELL, "time.end=100"],
    "two populations of electrons": [
        *IONS,
        "species.ions.charge=-1",
        "species.ions.initial=exp(-v^2)",
    ],
    "drive that is switched on": ["field.external=0.01*heaviside(t - 0.33)*cos(k*x)"],
    "long-lived slab": [*SLAB, "time.dt=0.5", "time.end=300"],
    "fast flow": start(BULK.replace("v,0", "v,40"), f"{ELECTRONS}.v_range=[33,47]"),
    "moving hole": [
        "functions.w=(v-0.5)^2/2 - 0.1*sech((x-6)/1.5)^4",
        *start("where(w > 0, exp(-(sign(v-0.5)*sqrt(2*w) + 0.5)^2/2), exp(3*w - 0.125))"),
    ],
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_run_that_is_unusual_gets_no_warning(case, name):
    assert run(case, *SOUND[name]).stderr == ""


@pytest.mark.parametrize(
    "doubt", ["cold plasma", "short wave", "wave in the drift alone", "negative f"]
)
def test_an_array_is_held_to_the_limits_of_a_formula(case, doubt):
    past, within, _ = DOUBTS[doubt]
    if doubt == "cold plasma":
        past, within = (start(f"{BULK} + 0.1*maxwellian(v,3,{s})") for s in (0.06, 0.2))
    counts = []
    for keys in past, within:
        run(case, *keys, "time.steps=0", "-o", "start", "--overwrite")
        np.save("f.npy", f_of("start", 0))
        done = run(case, *keys, f"{ELECTRONS}.initial_file=f.npy", "--dry-run")
        counts.append(len(messages(done, "warning")))
    assert counts == [1, 0]


def test_the_filaments_of_a_later_snapshot_get_no_warning(case):
    run(case, "constants.alpha=0.5", "time.end=40", "-o", "first")
    assert f_of("first", 400).min() < -1e-3
    assert run(case, f"{ELECTRONS}.initial_file=first/snapshots/data_000400.h5").stderr == ""


@pytest.mark.parametrize("options", [[], ["--reference"]], ids=str)
def test_f_that_reaches_the_edge_and_comes_back_is_noticed(case, options):
    swing = ["field.coupling=0", "field.external=4*cos(t)", "time.dt=pi/20", "time.steps=40"]
    done = run(case, *swing, f"{ELECTRONS}.v_boundary=periodic", *options)
    (warning,) = messages(done, "warning")
    assert "wrap around" in warning


def test_the_last_rank_alone_may_see_the_edge(case):
    keys = [f"{ELECTRONS}.v_range=[-7,5]", "parallel.decomposition=strips"]
    assert len(warnings_about("at the edge", run(case, *keys, ranks=3))) == 1


@pytest.mark.parametrize(
    "doubt", ["f at the edge", "dense slab", "cold beam", "short wave", "negative f", "net charge"]
)
def test_a_dry_run_warns_of_what_it_can_know(case, doubt):
    past, _, words = DOUBTS[doubt]
    (warning,) = messages(run(case, "--dry-run", *past), "warning")
    assert words in warning


@pytest.mark.parametrize("keys", [["field.external=cos(x/2)"], [*IONS, "species.ions.initial=1"]])
def test_order6_is_refused_where_it_would_lose_its_order(case, keys):
    assert '"order4"' in refusal(case, "scheme.method=order6", *keys)
