"""vlasotile.load, against the initial formula and the files themselves."""

import pickle
import subprocess
import sys
from pathlib import Path

import h5py
import launch
import numpy as np
import pytest
import xarray as xr

import vlasotile

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def initial_f(f):
    v = f["electrons_v"]
    return np.exp(-(v**2) / 2) / np.sqrt(2 * np.pi) * (1 + 0.001 * np.cos(0.5 * f["x"]))


def bytes_read():
    return int(Path("/proc/self/io").read_text().split()[1])


@pytest.mark.parametrize("stride", ["[1,1]", "[3,5]"])
def test_f_at_its_coordinates_is_the_formula(run_landau, stride):
    run = vlasotile.load(run_landau(f"output.snapshot_stride={stride}"))
    f = run.snapshots["electrons_f"].sel(time=0)
    assert f.values == pytest.approx(initial_f(f).values, rel=1e-12)
    assert f.attrs == {"charge": -1, "mass": 1}


def test_the_three_datasets_agree_for_each_species(driven):
    run = vlasotile.load(driven)
    energy = (run.fields["E"] ** 2).mean("x") * 2 * np.pi
    assert energy.values == pytest.approx(run.diagnostics["field_energy"].values)
    for species in ("electrons", "ions"):
        f = run.snapshots[f"{species}_f"]
        v = f[f"{species}_v"].values
        density = run.fields[f"{species}_density"].sel(time=f["time"])
        assert f.sum(f"{species}_v").values * (v[1] - v[0]) == pytest.approx(density.values)
        mean = run.fields[f"{species}_mean_f"].sel(time=f["time"])
        assert f.mean("x").values == pytest.approx(mean.values)


@pytest.mark.parametrize(
    "key",
    [np.s_[1, 3, 4], np.s_[:, ::-3, 2:9:2], np.s_[[1, 0, 1], 5, [7, 2]], np.s_[:, 4:4], np.s_[-1]],
)
def test_a_selection_has_the_values_of_the_whole(landau, key):
    f = pickle.loads(pickle.dumps(vlasotile.load(landau).snapshots["electrons_f"]))
    assert f[key].compute().identical(f.compute()[key])


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="needs Linux's count of bytes read")
def test_a_slice_reads_only_itself(run_landau, landau):
    vlasotile.load(landau).snapshots["electrons_f"][0, 0].load()  # Imports read files too.
    folder = run_landau("space.points=512", "species.electrons.v_points=512", "time.steps=1")
    before = bytes_read()
    f = vlasotile.load(folder).snapshots["electrons_f"].isel(time=1)
    assert f.isel(x=7).values.shape == f.isel(electrons_v=7).values.shape == (512,)
    assert bytes_read() - before < f.nbytes / 10


def test_spare_rows_are_left_out_and_lost_rows_are_noticed(run_landau):
    folder = run_landau("output.fields_every=1")
    earlier = vlasotile.load(folder).fields
    with h5py.File(folder / "fields.h5", "r+") as file:
        file["time"][15:] = np.nan
    assert vlasotile.load(folder).fields["E"].values.shape == (15, 16)
    with pytest.raises(vlasotile.ResultsError, match="load the run again"):
        earlier["E"].load()


def test_a_restart_with_another_stride_leaves_the_shared_points(run_landau):
    whole = vlasotile.load(run_landau("time.steps=40", "output.snapshot_every=20")).snapshots
    folder = run_landau("output.snapshot_stride=[2,4]", "checkpoint.every_steps=20")
    later = ["time.steps=40", "output.snapshot_stride=[3,2]"]
    launch.run(folder / "config.toml", *later, "-o", folder, "--restart")
    run = vlasotile.load(folder)
    with pytest.warns(UserWarning, match="snapshot_stride"):
        f = run.snapshots["electrons_f"]
    expected = whole["electrons_f"][:, ::4, ::6]
    assert np.array_equal(f, expected)
    assert f["x"].values == pytest.approx(expected["x"].values)
    assert np.array_equal(run.snapshot(40)["electrons_f"], whole["electrons_f"][-1, ::2, ::3])
    with pytest.raises(vlasotile.ResultsError, match="nearest is of step 40"):
        run.snapshot(39)


@pytest.mark.parametrize("part", ["diagnostics", "fields", "snapshots"])
def test_an_absent_part_names_its_key(tmp_path, part):
    with pytest.raises(vlasotile.ResultsError, match=rf"output\.{part[:-1]}s?_every"):
        getattr(vlasotile.load(tmp_path), part)


def test_the_command_starts_without_xarray():
    code = "import sys, vlasotile._plot_command; sys.exit('xarray' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=Path(vlasotile.__path__[0]).parent, check=True)


@pytest.mark.parametrize(("start", "dt"), [(0, "0.1"), (-0.7, "0.1"), (3, "sqrt(2)/10")])
def test_runs_with_different_steps_share_all_their_common_times(run_landau, start, dt):
    outputs = (f"time.start={start}", "output.fields_every=1", "output.snapshot_every=5")
    coarse, fine = (
        vlasotile.load(run_landau(*outputs, f"time.dt={dt}/{n}", f"time.steps={80 * n}"))
        for n in (1, 5)
    )
    for part, count in (("diagnostics", 81), ("fields", 81), ("snapshots", 17)):
        one, other = (getattr(run, part) for run in (coarse, fine))
        name = "field_energy" if part == "diagnostics" else "E"
        assert (one[name] - other[name]).sizes["time"] == count
    if dt == "0.1":
        assert coarse.diagnostics.sel(time=[0, 0.3])["step"].diff("time") == 3


def test_snapshots_and_fields_share_all_their_points(run_landau):
    grid = ("space.range=[-1.1,9.3]", "space.points=37", "output.snapshot_stride=[2,1]")
    run = vlasotile.load(run_landau(*grid, "output.fields_every=20"))
    assert (run.fields["E"] - run.snapshots["E"]).shape == (2, 19)
    assert (run.fields["electrons_mean_f"] - run.snapshots["electrons_f"]).shape == (2, 48, 19)


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_files_that_h5py_has_open_are_read(run_landau, mode):
    folder = run_landau("output.fields_every=1")
    with (
        h5py.File(folder / "fields.h5", mode) as fields,
        h5py.File(folder / "snapshots/data_000020.h5", mode),
    ):
        run = vlasotile.load(folder)
        assert np.array_equal(run.fields["E"], fields["E"])
        assert run.snapshots["electrons_f"].values.shape == (2, 48, 16)


def test_xarray_itself_knows_the_axes_of_a_square_fields_file(run_landau):
    folder = run_landau("output.fields_every=1", "time.steps=15")
    fields = vlasotile.load(folder).fields
    with xr.open_dataset(folder / "fields.h5", engine="h5netcdf") as opened:
        assert opened["E"].dims == ("time", "x")
        xr.testing.assert_allclose(opened, fields)
