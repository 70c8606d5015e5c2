"""Walls, sources and Boltzmann electrons, as the program's user meets them."""

import re

import h5py
import numpy as np
import pytest
from launch import CONFIGS, bits_of, error_of, messages, refusal, rows_of, run

DIODE = (CONFIGS / "diode.toml", "time.end=15")
SLAB = (CONFIGS / "rf-slab.toml", "time.end=2")
SHEATH = (CONFIGS / "source-sheath.toml", "time.end=4")
SOUND = (CONFIGS / "landau.toml", "time.steps=4", "species.electrons.charge=1")
ELECTRONS = "species.electrons"


def inflow(formula):
    return (*DIODE, f"{ELECTRONS}.left.inflow={formula}")


def layer(width, *keys):
    return (*SLAB, f"{ELECTRONS}.sink_rate=exp(-((x - 5.03)/{width})^2/2)", *keys)


def coarse_slab(*keys):
    return (*SLAB, f"{ELECTRONS}.v_points=32", "time.end=50", *keys)


# The case that goes too far, one that stays within the limit, and what the warning must say.
DOUBTS = {
    "an inflow that points outward": (
        inflow("maxwellian(v,-3,0.3)"),
        inflow("maxwellian(v,-1,1)"),
        r"left\.inflow .* v > 0",
    ),
    "a cold inflow": (
        inflow("0.01*maxwellian(v,2,0.02)"),
        inflow("0.01*maxwellian(v,2,0.2)"),
        r"left\.inflow has a peak at v = 2 .* raise species\.electrons\.v_points",
    ),
    "an inflow beyond the range": (
        inflow("0.01*maxwellian(v,6,1)"),
        inflow("0.01*maxwellian(v,2,1)"),
        r"left\.inflow at the edge .* widen",
    ),
    "a dense inflow": (inflow("1000*maxwellian(v,0,1)"), DIODE, r"lower time\.dt"),
    "particles pushed out of the range": (
        (*DIODE, "constants.voltage=50"),
        DIODE,
        r"lost at the edge .* widen",
    ),
    "a sink that particles jump": (layer(0.12), layer(0.3), r"sink_rate .* x = 5\.0.*lower time"),
    "a sink between the cells": (
        layer(0.05, "time.dt=0.01"),
        layer(0.15, "time.dt=0.01"),
        r"sink_rate .* raise space\.points",
    ),
    "a stiff sink": (
        (*SLAB, f"{ELECTRONS}.sink_rate=20"),
        (*SLAB, f"{ELECTRONS}.sink_rate=1 + 100*(x > 7)"),
        r"sink_rate times time\.dt is 2 .* 31% too fast",
    ),
    "a forgotten background": (
        (*SLAB, "field.background=0", "space.range=[0,30]"),
        (*SLAB, "field.background=neutral", "space.range=[0,30]"),
        r'mean charge density of -1, .* field\.background = "neutral"',
    ),
    "a wall that is too fast": (
        (*SLAB, "constants.omega=25"),
        (*SLAB, "constants.omega=5"),
        r"wall\.left\.potential rises and falls .* lower time\.dt",
    ),
    "a source's pulse": (
        (*SLAB, f"{ELECTRONS}.source=exp(-((t - 1.02)/0.01)^2 - v^2)"),
        (*SLAB, f"{ELECTRONS}.source=0.01*exp(-((t - 1.02)/0.3)^2 - v^2)"),
        r"source rises and falls near t = 1\.02",
    ),
    "a recurrence between mirrors": (
        coarse_slab(f"{ELECTRONS}.sink_rate=0.01"),
        coarse_slab(),
        r"recurrence time of electrons, 45\.7",
    ),
    "a background that leaves a charge": (
        (*SOUND, "field.background=cos(k*x)/10"),
        (*SOUND, "field.background=cos(k*x)/10 - 1"),
        r"add -1 to field\.background",
    ),
    "a step too long for ion waves": (
        (*SOUND, "boltzmann.temperature=1", "time.dt=2"),
        (*SOUND, "boltzmann.temperature=1", "time.dt=2", "constants.k=0.01"),
        r"shortest ion wave .* lower time\.dt",
    ),
}


@pytest.mark.parametrize(("too_far", "sound", "remedy"), DOUBTS.values(), ids=DOUBTS)
def test_a_doubtful_case_gets_one_warning_and_a_sound_one_none(too_far, sound, remedy):
    (warning,) = messages(run(*too_far, "-o", "doubtful"), "warning")
    assert re.search(remedy, warning)
    assert messages(run(*sound, "-o", "sound"), "warning") == []


@pytest.mark.parametrize("mode", [(), ("--dry-run",), ("--reference",)], ids=str)
@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ((*SLAB, f"{ELECTRONS}.sink_rate=x - 1"), r"sink_rate: .* negative"),
        ((*SLAB, f"{ELECTRONS}.source=log(v)"), r"source: .* not a number at x = .*, v = -6"),
        ((*SLAB, "field.background=sqrt(x - 1)"), r"field\.background: .* not a number"),
        ((*SLAB, "wall.left.potential=1/t"), r"wall\.left\.potential: .* infinite at t = 0"),
        (inflow("sqrt(t - 1)"), r"left\.inflow: .* not a number at v = .*, t = 0\.05"),
        ((*SHEATH, "species.ions.initial=0"), r"boltzmann\.density: "),
        ((*SHEATH, "species.ions.initial=0", "boltzmann.density=1"), "give one wall a potential"),
    ],
)
def test_a_start_that_cannot_run_is_refused_before_any_file_is_written(case, cause, mode):
    assert re.search(cause, refusal(*case, *mode))


def test_an_inflow_need_not_be_defined_after_the_end():
    assert run(*inflow("sqrt(15.01 - t)/4 * maxwellian(v,0,1)")).stderr == ""


def test_an_empty_box_may_wait_for_its_inflow():
    assert run(*inflow("(t > 5) * maxwellian(v,0,1)"), "constants.voltage=0").stderr == ""


def test_a_restart_with_another_wall_is_refused_by_the_key_of_that_wall():
    run(*SLAB)
    changed = (*SLAB, "--restart", "time.end=3", "wall.left.particles=absorb")
    assert refusal(*changed).startswith("error: wall.left.particles: ")


def test_a_source_whose_factor_outgrows_double_precision_ends_the_run():
    source = f"{ELECTRONS}.source=exp(-(v^2 + 1 - min(t,1)*cos(x))*800)"
    assert "factor in x or in v is too large" in error_of(run(*SLAB, source, status=1))


def test_the_columns_close_the_accounts():
    keys = ("wall.left.particles=absorb", "species.ions.left.inflow=maxwellian(v,0,1)")
    run(*SHEATH, *keys, "species.ions.mass=2", "-o", "out")
    first, *_, last = rows_of("out")
    gains = {"sourced{}": 1, "lost{}": -1}
    for side in ("left", "right"):
        gains |= {f"injected{{}}_{side}": 1, f"absorbed{{}}_{side}": -1}

    def gained(kind):
        return sum(sign * last["ions_" + way.format(kind)] for way, sign in gains.items())

    assert last["ions_injected_left"] == pytest.approx(4 / np.sqrt(2 * np.pi), rel=1e-3)
    assert last["ions_number"] - first["ions_number"] == pytest.approx(gained(""), abs=1e-12)
    work = last["wall_work"] + last["source_work"]
    assert last["energy_input"] == pytest.approx(gained("_energy") + work, abs=1e-12)
    change = last["total_energy"] - first["total_energy"]
    assert change == pytest.approx(last["energy_input"], rel=0.02)
    charge = last["ions_absorbed_right"] - last["boltzmann_absorbed_right"]
    assert last["right_charge"] == pytest.approx(charge, abs=1e-13)
    assert last["right_field"] == pytest.approx(-charge, abs=1e-12)


def test_a_periodic_run_has_none_of_those_columns():
    run(*SOUND, "-o", "out")
    assert list(rows_of("out")[0])[-1] == "electrons_min"


def test_a_snapshot_has_the_electrons_and_the_walls_whatever_its_stride():
    run(*SHEATH, "output.snapshot_stride=[3,2]", "-o", "out")
    last = rows_of("out")[-1]
    with h5py.File("out/snapshots/data_000020.h5") as file:
        meshes = file["data/20/meshes"]
        assert meshes["boltzmann_density"][...] == pytest.approx(np.exp(meshes["phi"][...]))
        assert list(meshes.attrs["wallPosition"]) == [0, 100]
        assert meshes.attrs["wallPotential"][1] == last["right_potential"]
        assert meshes.attrs["wallField"][1] == last["right_field"]


def test_the_resolved_case_gives_the_same_bits_and_takes_another_condition():
    run(*SHEATH, "-o", "first")
    run("first/config.toml", "-o", "second")
    assert bits_of("first") == bits_of("second")
    run("first/config.toml", "wall.right.potential=-2", "-o", "biased")
    assert rows_of("biased")[-1]["right_potential"] == -2


def test_the_dry_run_tells_of_walls_inflows_and_the_path_of_a_source():
    text = run(*SHEATH, "--dry-run").stdout
    assert re.search(r"left wall +E = 0; reflects ions\nright wall +floating; absorbs ions", text)
    assert "2 cells per Debye length" in text
    assert "source is separable" in text
    assert "so is slow" in run(*SHEATH, "species.ions.source=exp(-(v-x/99)^2)", "--dry-run").stdout
    assert "a density of 0.5 and a flux of 0.399" in run(*DIODE, "--dry-run").stdout
