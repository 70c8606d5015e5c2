"""Doubtful physics gets one warning that says what to change, and sound physics none."""

import pytest
from launch import messages, refusal, run, warnings_about

ELECTRONS = "species.electrons"
IONS = [f"{ELECTRONS}.charge=-1"] + [
    f"species.ions.{key}" for key in ("charge=1", "v_range=[-7,7]", "v_points=40")
]
PUSH = ["field.coupling=0", "time.dt=0.2"]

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
    warnings = messages(run(case, *PUSH, "field.external=2", *options), "warning")
    edge, number = sorted(warnings, key=lambda warning: "the number" in warning)
    assert "particles are lost" in edge
    assert "the number of electrons has changed by -" in number


@pytest.mark.parametrize("options", [[], ["--reference"]], ids=str)
def test_f_that_reaches_the_edge_and_comes_back_is_noticed(case, options):
    swing = ["field.coupling=0", "field.external=4*cos(t)", "time.dt=pi/20", "time.steps=40"]
    done = run(case, *swing, f"{ELECTRONS}.v_boundary=periodic", *options)
    (warning,) = messages(done, "warning")
    assert "wrap around" in warning


def test_the_last_rank_alone_may_see_the_edge(case):
    keys = [f"{ELECTRONS}.v_range=[-7,5]", "parallel.decomposition=strips"]
    assert len(warnings_about("at the edge", run(case, *keys, ranks=3))) == 1


@pytest.mark.parametrize("doubt", ["f at the edge", "long step", "recurrence", "net charge"])
def test_a_dry_run_warns_of_what_it_can_know(case, doubt):
    past, _, words = DOUBTS[doubt]
    (warning,) = messages(run(case, "--dry-run", *past), "warning")
    assert words in warning


@pytest.mark.parametrize("keys", [["field.external=cos(x/2)"], [*IONS, "species.ions.initial=1"]])
def test_order6_is_refused_where_it_would_lose_its_order(case, keys):
    assert '"order4"' in refusal(case, "scheme.method=order6", *keys)
