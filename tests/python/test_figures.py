"""What the pictures of a Run show, and the options that zoom and scale them."""

import launch
import numpy as np
import pytest
from matplotlib.colors import LogNorm

import vlasotile
from vlasotile._figures.catalogue import PICTURES
from vlasotile._plot_command import ADDED, main

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def test_the_island_of_a_driven_wave_fills_the_zoom(run_landau):
    """Without a self-field, its separatrix is 2 sqrt(E/k) = 0.28 from the phase speed."""
    grid = ("space.points=64", "species.electrons.v_points=512", "time.steps=600")
    run = vlasotile.load(
        run_landau(*grid, "field.coupling=0", "field.external=0.01*sin(k*(x-4*t))")
    )
    zoom = run.figure("phase-space").axes[1]
    low, high = zoom.get_ylim()
    assert 3.3 < low < 3.75 < 4.25 < high < 4.7
    at_resonance = np.exp(-8) / np.sqrt(2 * np.pi)
    assert 0.15 < zoom.images[0].norm(at_resonance) < 0.7
    assert zoom.collections


def test_the_quasilinear_plateau_fills_the_zoom(tmp_path):
    launch.run(launch.CONFIGS / "quasilinear.toml", "space.points=256", "-o", tmp_path)
    whole, zoom = vlasotile.load(tmp_path).figure("mean-f").axes
    assert whole.get_yscale() == "log"
    assert zoom.get_xlim() == pytest.approx((2.5, 6.2), abs=0.5)
    assert 0.2 < 0.003161 / zoom.get_ylim()[1] < 0.8
    assert np.interp([4, 5], *zoom.lines[-1].get_data()) == pytest.approx(0.003161, rel=0.02)


@pytest.mark.parametrize("source", ["output.snapshot_every=10", "output.fields_every=10"])
def test_the_profiles_are_those_of_the_formula(run_landau, source):
    keys = ("initial=(1 + cos(k*x)/10) * maxwellian(v, sin(k*x)/5, 0.8)", "mass=3")
    only = ("output.snapshot_every=0", source, "space.points=64")
    run = vlasotile.load(run_landau(*(f"species.electrons.{key}" for key in keys), *only))
    lines = [axes.lines[0] for axes in run.figure("profiles", time=0.2).axes]
    phase = lines[0].get_xdata() / 2
    exact = [1 + np.cos(phase) / 10, np.sin(phase) / 5, 3 * 0.64 + 0 * phase, -0.4 * np.cos(phase)]
    for line, values in zip(lines, exact, strict=True):
        assert line.get_ydata() == pytest.approx(values, abs=5e-4)


def test_the_modes_are_the_columns_and_the_spectrum_agrees_with_them(driven):
    run = vlasotile.load(driven)
    histories, spectra = run.figure("modes", t_range=(1, 2)).axes
    columns = run.diagnostics.sel(time=slice(1, 2))
    for mode, line in enumerate(histories.lines, 1):
        assert np.array_equal(line.get_ydata(), columns[f"mode_{mode}"])
    expected = [[0.5 * mode, columns[f"mode_{mode}"][-1]] for mode in range(1, 5)]
    assert spectra.lines[-1].get_xydata()[:4] == pytest.approx(np.array(expected))


def test_a_zoom_shows_those_points_less_the_mean_of_the_whole_box(driven):
    run = vlasotile.load(driven)
    view = {"x_range": (2, 6), "v_range": (0.5, 2), "time": 1.1, "species": "ions", "log": True}
    f, ripple = (axes.images[0] for axes in run.figure("overview", **view).axes[:2])
    whole = run.snapshots["ions_f"].sel(time=1, ions_v=slice(0.5, 2))
    assert np.array_equal(f.get_array(), whole.sel(x=slice(2, 6)))
    assert np.allclose(ripple.get_array(), (whole - whole.mean("x")).sel(x=slice(2, 6)), 0, 1e-15)
    assert isinstance(f.norm, LogNorm)


def test_a_zoom_reads_every_point_of_a_large_grid(run_landau):
    run = vlasotile.load(run_landau("species.electrons.v_points=6000", "time.steps=0"))
    (panel,) = run.figure("phase-space", v_range=(1, 2)).axes
    assert panel.images[0].get_array().shape == (500, 16)


@pytest.mark.parametrize(
    ("name", "options", "error", "message"),
    [
        ("phase", {}, vlasotile.InputError, "there are overview, phase-space"),
        ("modes", {"log": True}, vlasotile.InputError, "no option log; it has t_range"),
        ("overview", {"v_range": (2, 1)}, vlasotile.InputError, "the lower first"),
        ("overview", {"v_range": (20, 30)}, vlasotile.ResultsError, "no v from 20 to 30"),
        ("mean_f", {"species": "gas"}, vlasotile.ResultsError, "it has electrons, ions"),
        ("field", {"t_range": (5, 6)}, vlasotile.ResultsError, "no t from 5 to 6"),
    ],
)
def test_a_picture_that_cannot_be_is_refused(driven, name, options, error, message):
    with pytest.raises(error, match=message):
        vlasotile.load(driven).figure(name, **options)


def test_a_damaged_file_gives_way_to_the_others(run_landau):
    folder = run_landau("output.fields_every=1")
    for name in ("fields.h5", "snapshots/data_000000.h5"):
        (folder / name).write_bytes((folder / name).read_bytes()[:500])
    for picture in ("phase-space", "profiles", "mean-f", "modes"):
        with pytest.warns(UserWarning, match="cannot read"):
            assert vlasotile.load(folder).figure(picture).axes[0].has_data()


def test_an_option_that_no_picture_takes_is_refused(landau, capsys):
    with pytest.raises(SystemExit, match="2"):
        main([str(landau), "--fit", "--modes", "--v-range", "1", "2"])
    assert "--v-range changes none of these pictures" in capsys.readouterr().err


def test_each_picture_is_written_as_pdf_and_only_those_are_overwritten(run_landau, landau):
    folder = run_landau("output.fields_every=1", "output.trace_steps=[1,2]", "time.steps=60")
    flags = [f"--{name}" for name in ADDED if name != "animate"]
    for words in (flags, [str(landau)], ["--fit"]):
        assert main([str(folder), *words, "--format", "pdf"]) == 0
    assert main([str(folder), "--fit", "--mean-f", "--format", "svg"]) == 0
    assert main([str(folder), "--fit", "--profiles"]) == 0
    assert {path.stem for path in folder.glob("*.pdf")} == PICTURES.keys()
    assert b"/Type3" not in (folder / "overview.pdf").read_bytes()
    vlasotile.load(folder).figure("modes").savefig(folder / "modes.png")
    launch.run(launch.LANDAU, "time.steps=1", "-o", folder, "--overwrite")
    assert [path.name for path in folder.glob("*.[ps][ndv][gf]")] == ["modes.png"]


@pytest.mark.parametrize(
    "keys",
    [
        ("space.points=1",),
        ("species.electrons.v_points=1",),
        ("species.electrons.initial=0",),
        ("species.electrons.initial=1e300*(2 + cos(k*x))*exp(-v^2)", "field.coupling=0"),
    ],
    ids=str,
)
def test_extreme_runs_get_every_picture(run_landau, capsys, keys):
    folder = run_landau(*keys, "output.fields_every=1")
    assert main([str(folder), *(f"--{name}" for name in ADDED)]) == 0
    assert capsys.readouterr().err == ""


def test_the_rounding_error_of_a_neutral_start_does_not_stretch_the_axis(run_landau):
    ions = ("charge=1", "mass=100", "v_range=[-1,1]", "v_points=48")
    ripple = "initial=(1 + 0.001*cos(k*x))*maxwellian(v,0,0.1)"
    keys = [f"species.ions.{key}" for key in (*ions, ripple)] + ["species.electrons.density=1"]
    run = vlasotile.load(run_landau(*keys, "time.steps=100"))
    energy = run.diagnostics["field_energy"].values
    low, high = run.figure().axes[4].get_ylim()
    assert 0 < energy[0] < 1e-20 * high
    assert 1e-7 * high < low < energy[3] < energy.max() < high


def test_a_gas_shows_its_flow_and_temperature_in_place_of_a_field(tmp_path):
    launch.run(launch.CONFIGS / "sod.toml", "time.end=0.01", "-o", tmp_path)
    panels = vlasotile.load(tmp_path).figure().axes[2:]
    assert all(axes.lines for axes in panels)
    assert panels[2].lines[0].get_ydata()[[0, -1]] == pytest.approx([1, 0.8])
