"""Convergence studies, against the orders of the schemes and the true errors."""

from pathlib import Path

import launch
import numpy as np
import pytest

import vlasotile
from vlasotile._converge import command
from vlasotile._converge.regrid import regrid

SMALL = {"space.points": 16, "species.electrons.v_points": 96, "time.end": 8}


def centres(points):
    return (np.arange(points) + 0.5) / points


@pytest.mark.parametrize(("old", "new"), [(64, 32), (32, 128), (41, 17)])
def test_regridding_is_exact_for_smooth_functions(old, new):
    def wave(x):
        return np.outer([1, 2], np.sin(2 * np.pi * x + 1))

    assert regrid(wave(centres(old)), 1, new, periodic=True) == pytest.approx(
        wave(centres(new)), abs=1e-13
    )
    found = regrid((centres(old) - 0.3) ** 7, 0, new, periodic=False)
    assert found == pytest.approx((centres(new) - 0.3) ** 7, abs=1e-13)


@pytest.mark.parametrize(
    ("keys", "orders", "limit"),
    [
        ({"space.points": 32}, {"dt": 2, "x": 6, "v": 5}, "dt"),
        ({"scheme": {"method": "order4", "degree": 3}, "time.dt": 0.05}, {"x": 3, "v": 3}, "x"),
        (
            {"scheme": {"method": "order4", "degree": 9}, "time.dt": 0.2, "space.points": 32},
            {"dt": 4},
            "dt",
        ),
    ],
)
def test_the_orders_are_those_of_the_scheme(keys, orders, limit):
    """Interpolation of degree d has the order d for shifts of under a cell, and else d + 1."""
    study = vlasotile.converge(launch.LANDAU, SMALL | keys)
    found = study["order"].sel(quantity="electrons_f", refined=list(orders))
    assert found.values == pytest.approx(list(orders.values()), abs=0.15)
    assert study["limited_by"].sel(quantity="E") == limit


def test_the_estimate_is_the_true_error_of_free_streaming():
    keys = SMALL | {"field.coupling": 0, "space.points": 8}
    study = vlasotile.converge(launch.LANDAU, keys, output="out")
    assert study["quantity"].values.tolist() == ["electrons_f"]
    f = vlasotile.load("out/base").snapshots["electrons_f"][-1]
    v, x = f["electrons_v"], f["x"]
    maxwellian = np.exp(-(v**2) / 2) / np.sqrt(2 * np.pi)
    ripple = 0.001 * np.cos(0.5 * (x - 8 * v)) * maxwellian
    error = np.sqrt(((f - maxwellian - ripple) ** 2).mean() / (ripple**2).mean())
    assert study["error"].sel(refined="x").item() == pytest.approx(error.item(), rel=0.02)
    assert study["limited_by"].item() == "x"


def test_an_initial_array_is_regridded_and_a_function_evaluated(case):
    def initial(x, v):
        return (1 + 0.01 * np.cos(0.5 * x)) * np.exp(-((v - 0.5) ** 2) / 2) / np.sqrt(2 * np.pi)

    expected = vlasotile.converge(case)["error"].values
    array = vlasotile.run(case).snapshots["electrons_f"][0].values
    for f in (array, initial):
        found = vlasotile.converge(case, {"species.electrons.initial": f})["error"].values
        assert found == pytest.approx(expected, rel=0.02, abs=1e-9)


def test_the_command_finds_why_gamma_misses_its_root(capsys):
    words = [str(launch.LANDAU), "space.points=32", "time.end=30", "--fit", "5", "30", "-o", "out"]
    assert command.main(words) == 0
    printed = capsys.readouterr().out
    assert "gamma is limited by dt" in printed
    rows = launch.csv_rows("out/convergence.csv")
    (row,) = [row for row in rows if (row["quantity"], row["refined"]) == ("gamma", "dt")]
    miss = abs(vlasotile.load("out/base").fit(5, 30)[0].gamma / -0.153359 - 1)
    assert float(row["error"]) == pytest.approx(miss, rel=0.15)
    assert Path("out/convergence.png").exists()

    assert command.main(words) == 2
    before = launch.contents("out")
    for changed in ("time.end=20", "time.end=60", "constants.k=0.4"):
        assert command.main([*words, changed, "--restart"]) == 2
    assert launch.contents("out") == before
    before = launch.contents("out/x-4")
    assert command.main([*words, "--restart"]) == 0
    assert capsys.readouterr().out.splitlines()[7:] == printed.splitlines()[7:]
    assert launch.contents("out/x-4") == before


def test_noise_is_named_as_the_reason_that_x_does_not_converge(case):
    noisy = {"species.electrons.initial": "(1 + 0.01*noise(1)) * maxwellian(v, 0, 1)"}
    with pytest.warns(vlasotile.VlasotileWarning, match="random_modes"):
        study = vlasotile.converge(case, noisy)
    assert (study["limited_by"] == "x").all()
