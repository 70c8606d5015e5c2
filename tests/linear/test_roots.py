"""vlasotile.roots and its command, and the theory that a scan draws."""

import launch
import numpy as np
import pytest

import vlasotile
from vlasotile._linear import roots_command
from vlasotile._scan import scan as scan_module

pytestmark = pytest.mark.filterwarnings("error::vlasotile.VlasotileWarning")

BUNEMAN = {
    "constants.k": 0.1,
    "space": {"range": [0, "2*pi/k"], "points": 64},
    "species.electrons": {
        "charge": -1,
        "v_range": [0, 20],
        "v_points": 256,
        "initial": "(1 + 1e-8*cos(k*x)) * maxwellian(v, 10, 1)",
    },
    "species.ions": {
        "charge": 1,
        "mass": 1836,
        "v_range": [-0.25, 0.25],
        "v_points": 128,
        "initial": "maxwellian(v, 0, 1/sqrt(1836))",
    },
    "time": {"dt": 0.1, "end": 200},
}
# From the Faddeeva function.
RATES = {
    0.04: 0.009858,
    0.055: 0.014836,
    0.07: 0.021876,
    0.1055: 0.0522,
    0.11: 0.0422,
    0.113: 0.0259,
}


def test_roots_come_least_damped_first_without_a_step_or_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    endless = {"time.steps": 10**12, "output.trace_steps": [5, 6]}
    roots = vlasotile.roots(launch.LANDAU, endless, k=0.4)
    assert roots[:2] == pytest.approx([1.285057 - 0.066128j, -1.285057 - 0.066128j], rel=1e-5)
    assert np.all(roots[2:].imag < -0.8)
    assert vlasotile.roots(launch.LANDAU)[0] == pytest.approx(1.415662 - 0.153359j, rel=1e-5)
    assert not launch.contents(tmp_path)


def test_a_run_stands_for_its_case():
    run = vlasotile.run(launch.LANDAU, {"time.steps": 1})
    assert vlasotile.roots(run) == pytest.approx(vlasotile.roots(launch.LANDAU))
    assert vlasotile.roots(run, {"constants.k": 0.4})[0].imag == pytest.approx(-0.066128, rel=1e-4)


def test_the_growing_branch_is_followed_past_its_cutoff_in_any_order_of_k():
    growing = vlasotile.roots(BUNEMAN, k=[0.13, *RATES, 0.12]).sel(branch=0)
    assert growing.imag.values == pytest.approx([0, *RATES.values(), 0], rel=0.002)


def test_the_curve_of_a_scan_stays_on_the_growing_branch(monkeypatch, tmp_path):
    figures = {}
    monkeypatch.setattr(
        scan_module, "save_picture", lambda of, path, *_: figures.update({path: of})
    )
    ks = {"constants.k": np.linspace(0.04, 0.13, 7)}
    scan = vlasotile.scan(BUNEMAN, ks, fit=(40, 200), output=tmp_path)
    assert scan["gamma"][:3].values == pytest.approx([*RATES.values()][:3], rel=0.002)
    k, gamma = figures[tmp_path / "scan.png"].axes[0].lines[0].get_data()
    drawn = np.interp([*RATES], k[np.isfinite(k)], gamma[np.isfinite(k)])
    assert drawn == pytest.approx([*RATES.values()], rel=0.02)
    assert np.nanmin(gamma) == 0


def test_a_fit_that_ends_too_early_for_the_growing_root_says_so():
    run = vlasotile.run(BUNEMAN, {"constants.k": 0.04, "time.end": 20})
    with pytest.warns(vlasotile.VlasotileWarning, match="growing root.* gamma = 0.00986"):
        assert not any(wave.grows for wave in run.fit())


@pytest.mark.parametrize("k", [0, -1, np.nan, [], [[1]], "a", [1, np.inf]])
def test_a_bad_wavenumber_is_refused(k):
    with pytest.raises(vlasotile.InputError, match="above 0"):
        vlasotile.roots(launch.LANDAU, k=k)


def test_what_the_theory_lacks_is_named():
    with pytest.raises(vlasotile.NoRootError, match="no self-field"):
        vlasotile.roots(launch.LANDAU, {"field.coupling": 0})
    with pytest.warns(vlasotile.VlasotileWarning, match="leaves out this case's external field"):
        vlasotile.roots(launch.CONFIGS / "keen.toml")


def test_the_command_writes_the_curves(tmp_path, capsys):
    words = [str(launch.LANDAU), "--k", "0.2:1:9", "-o", str(tmp_path), "--format", "pdf"]
    assert roots_command.main(words) == 0
    rows = launch.csv_rows(tmp_path / "roots.csv")
    (row,) = [row for row in rows if (row["k"], row["branch"]) == ("0.5", "0")]
    assert (float(row["omega"]), float(row["gamma"])) == pytest.approx((1.415662, -0.153359), 1e-5)
    assert (tmp_path / "roots.pdf").read_bytes().startswith(b"%PDF")
    assert roots_command.main([*words, "field.coupling=0"]) == 1
    assert roots_command.main([*words, "time.td=1"]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 2
