"""Scans, from the command and from Python."""

import shutil
from pathlib import Path

import launch
import numpy as np
import pytest
import xarray as xr

import vlasotile
from vlasotile import _batch, _job
from vlasotile._scan import command
from vlasotile._scan.values import parse_sweep

LANDAU = {0.4: 1.285057 - 0.066128j, 0.5: 1.415662 - 0.153359j}


def scan(*words):
    return command.main(list(map(str, [launch.LANDAU, *words, "-o", "out"])))


def sweep_of(*words):
    return parse_sweep([word.split("=", 1) for word in words])


def test_the_command_reports_each_value_and_guards_its_results(capsys):
    assert scan("constants.k=0.4,0.5,0", "space.points=32", "--fit", 5, 30) == 1
    *good, bad = launch.csv_rows("out/scan.csv")
    released = "constants.k k omega gamma omega_theory gamma_theory wave status remarks"
    assert list(bad)[:9] == released.split()
    for row, exact in zip(good, LANDAU.values(), strict=True):
        assert (row["status"], row["wave"]) == ("ok", "standing")
        assert float(row["omega"]) == pytest.approx(exact.real, rel=0.002)
        assert float(row["gamma"]) == pytest.approx(exact.imag, rel=0.002)
        assert float(row["gamma_theory"]) == pytest.approx(exact.imag, rel=2e-5)
    assert (bad["status"], bad["gamma"]) == ("failed", "")
    assert "points = 32" in Path("out/k=0.4/config.toml").read_text()
    assert Path("out/scan.png").exists()
    assert Path("out/k=0.4/fit.png").exists()
    assert np.isnan(vlasotile.load_scan("out")["field_energy"].sel(k=0)).all()

    before = launch.contents("out")
    assert scan("constants.k=0.4,0.5") == 2
    assert "--overwrite" in capsys.readouterr().err
    assert scan("constants.typo=1,2", "--overwrite") == 2
    assert scan("time.dt=0.1,0.2", "--restart") == 2
    assert scan("constants.k=0.6,0.7", "space.points=32", "--restart") == 2
    for changed in ("constants.alpha=0.002", "time.end=10"):
        assert scan("constants.k=0.4,0.5", "space.points=32", changed, "--restart") == 2
    assert launch.contents("out") == before
    assert scan("--fit", "constants.k=0.5,0.4", "scheme.method=strang,order4", "--overwrite") == 0
    rates = vlasotile.load_scan("out")["gamma"].sel(k=0.5)
    assert rates.values == pytest.approx([-0.15321, -0.15335], abs=2e-5)


def test_keys_of_any_type_become_dimensions_with_no_fit(case):
    values = {
        "time.dt": np.array([0.1, 0.02]),
        "scheme": {"positive": [False, True]},
        "field.external": ["-0.1*sin(k*x)/max(1,t)", "0"],
        "parallel.tile": [[8, 16]],
    }
    found = vlasotile.scan(case, values, output="out")
    names = ("time_dt", "scheme_positive", "field_external", "parallel_tile", "time")
    assert (found["field_energy"].dims, "gamma" in found) == (names, False)
    assert found["field_external"].values.tolist() == values["field.external"]
    assert (found["status"] == "ok").all()
    one = found.sel(time_dt=0.1, scheme_positive=True).isel(field_external=0).squeeze()
    run = vlasotile.load(one["folder"].item())
    assert (run.case["scheme"]["positive"], run.case["parallel"]["tile"]) == (True, [8, 16])
    energy = one["field_energy"].dropna("time").reset_coords(drop=True)
    assert energy.equals(run.diagnostics["field_energy"].reset_coords(drop=True))
    assert found.sizes["time"] == 51
    assert launch.csv_rows("out/scan.csv")[0]["field.external"].startswith("'-")
    found.to_netcdf("scan.nc", engine="h5netcdf")
    assert xr.load_dataset("scan.nc", engine="h5netcdf")["momentum"].equals(found["momentum"])


def test_without_a_folder_only_the_dataset_is_left(case, temporaries):
    overrides = {"species.electrons.initial": lambda x, v: np.exp(-(v**2)) / np.sqrt(np.pi)}
    with pytest.warns(vlasotile.VlasotileWarning, match="space.points=0: the run was refused"):
        found = vlasotile.scan(case, {"space.points": [4, 0, 8]}, overrides)
    assert found["status"].values.tolist() == ["ok", "failed", "ok"]
    assert found["electrons_number"].sel(space_points=8, time=1) == pytest.approx(4 * np.pi)
    assert not launch.contents(temporaries)
    assert not launch.contents(".")


def test_a_restart_keeps_finished_runs_and_ends_the_others(case):
    def scan_of(ks, overrides=None, **options):
        return vlasotile.scan(case, {"constants.k": ks}, overrides, **options)

    scan_of([0.3], output="out")
    with pytest.warns(vlasotile.VlasotileWarning, match="stopped before its end"):
        hurried = scan_of(
            [0.3, 0.4], {"checkpoint.stop_after_minutes": 1e-9}, output="out", restart=True
        )
    assert hurried["status"].values.tolist() == ["ok", "stopped"]
    finished = launch.contents("out/k=0.3")
    resumed = scan_of([0.3, 0.4, 0.5], output="out", restart=True)
    assert launch.contents("out/k=0.3") == finished
    assert resumed.drop_vars("folder").identical(scan_of([0.3, 0.4, 0.5]))


def test_a_restart_that_is_interrupted_keeps_the_earlier_rows(case, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    values = {"time.start": np.linspace(-0.1, 0.2, 4)}
    first = vlasotile.scan(case, values, output="out")
    assert first["time_start"].values.tolist() == [-0.1, 0, 0.1, 0.2]
    table = Path("out/scan.csv").read_text()
    monkeypatch.setattr(_batch, "_outcome", interrupt)
    with pytest.raises(vlasotile.Interrupted):
        vlasotile.scan(case, values, {"time.end": 2}, output="out", restart=True)
    assert Path("out/scan.csv").read_text() == table


def test_a_scan_of_release_0_1_loads():
    shutil.copytree(launch.ROOT / "tests/formats/1/scan", "out")
    found = vlasotile.load_scan("out")
    assert found["gamma"].sel(k=[0.4, 0.5]).values == pytest.approx([-0.0661, -0.1532], abs=1e-4)


@pytest.mark.parametrize(("old", "new"), [(",", ";"), ("-0.15", "\u22120.15"), (",status", "")])
def test_a_table_that_a_spreadsheet_has_changed_is_refused(old, new):
    text = (launch.ROOT / "tests/formats/1/scan/scan.csv").read_text()
    Path("scan.csv").write_text(text.replace(old, new), encoding="utf-8")
    with pytest.raises(vlasotile.ResultsError, match="remove it, and"):
        vlasotile.load_scan(".")


def test_each_slot_has_cores_of_its_own(monkeypatch):
    monkeypatch.setattr(_job, "allowed_cores", lambda: [{n, n + 48} for n in range(48)])
    monkeypatch.setattr(_job, "usable_cores", lambda: 48)
    for runs, ranks, count, threads in [
        (100, 1, 48, 1),
        (7, 1, 7, 6),
        (100, 4, 12, 1),
        (3, 2, 3, 8),
    ]:
        slots = _job.share_machine(runs, ranks)
        assert (len(slots), slots[0].most_threads) == (count, threads)
        assert sorted(cpu for slot in slots for cpu in slot.processors) == list(range(96))
        assert min(len(slot.processors) for slot in slots) >= 2 * ranks * threads
    monkeypatch.setenv("OMP_NUM_THREADS", "16")
    assert [slot.threads for slot in _job.share_machine(100)] == [16] * 3


@pytest.mark.parametrize(("memory", "jobs"), [(1e12, 3), (1e6, 1)])
def test_no_more_runs_go_at_once_than_the_memory_holds(case, monkeypatch, memory, jobs):
    monkeypatch.setattr(_job, "usable_cores", lambda: 4)
    monkeypatch.setattr(_batch, "available_memory_bytes", lambda: memory)
    slots = []
    monkeypatch.setattr(
        _batch, "JobPool", lambda *given: slots.append(given[1]) or _job.JobPool(*given)
    )
    vlasotile.scan(case, {"constants.k": [0.3, 0.4, 0.5]})
    assert len(slots[-1]) == jobs


def test_scanned_keys_are_told_from_other_overrides():
    fixed = ["parallel.tile=[8,8]", "field.external=t<1 ? 1 : 0", "a=max(1,2)", 'b="c:/d,e"']
    sweep, others = sweep_of(*fixed, "constants.k=-0.1:0.2:4", "c=[1,2],[3,4]", "d=max(1,2), 1e-1")
    assert others == [tuple(word.split("=", 1)) for word in fixed]
    values = [["-0.1", "0", "0.1", "0.2"], ["[1,2]", "[3,4]"], ["max(1,2)", "0.1"]]
    assert list(sweep.axes.values()) == values
    assert sweep.folder_name(("1e+20", "../a", "b")) == "k=1e+20,c=..%2Fa,d=b"
    assert len({sweep.folder_name(("1", "2", "a" * 300 + end))[:200] for end in "ab"}) == 2


def test_a_scan_of_a_grid_that_no_machine_holds_is_refused_at_once(capsys):
    huge = ["space.points=1000000", "species.electrons.v_points=1000000", "constants.k=0.4,0.5"]
    assert scan(*huge) == 2
    assert "of memory on each rank" in capsys.readouterr().err
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "words", ["a=1", "a=1:2", "a=1:2:1", "a=1:inf:3", "a=1,", "a=1,1.0", "a=1,2 a=3", "a=3 a=1,2"]
)
def test_bad_scans_are_refused(words):
    with pytest.raises(vlasotile.InputError, match=r"KEY=|repeats"):
        sweep_of(*words.split())
