"""The pictures that options and several folders ask for."""

import shutil

import launch
import numpy as np
import pytest
import xarray as xr
from matplotlib.figure import Figure
from PIL import Image

import vlasotile
from vlasotile._figures.comparison import comparison_figure
from vlasotile._figures.evolution import change_figure
from vlasotile._figures.field import field_figure
from vlasotile._figures.histories import ENERGY_ERROR, conservation_errors
from vlasotile._plot_command import main
from vlasotile._read.diagnostics import read_diagnostics
from vlasotile._spectrum import evenly_spaced, spectrum_of

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


@pytest.mark.parametrize("omega", [2.0, -0.7])
def test_a_travelling_wave_peaks_at_its_frequency_and_amplitude(omega):
    time, x = 0.1 * np.arange(300), 0.5 * np.arange(32)
    k = 2 * np.pi * 7 / 16
    wave = 3 * np.cos(k * x - omega * time[:, None])
    spectrum = spectrum_of(xr.DataArray(wave, [("time", time), ("x", x)]))
    assert spectrum.peak() == pytest.approx((omega, k), abs=0.008)
    assert spectrum.amplitude.max() == pytest.approx(3, rel=1e-3)


def test_the_marked_peak_of_a_landau_wave_is_the_root_of_the_dispersion_relation(run_landau):
    # The last row is off the cadence.
    folder = run_landau("species.electrons.v_points=128", "time.steps=400", "output.fields_every=3")
    (peak,) = field_figure(folder).axes[1].lines
    assert np.abs(peak.get_xydata()[0]) == pytest.approx([0.5, 1.415662], abs=0.01)


def test_the_spectrum_takes_the_longest_even_stretch():
    assert evenly_spaced(np.array([0, 2, 4, 5, 6, 7, 7.5])) == slice(2, 6)


def test_the_change_is_that_of_free_streaming(run_landau):
    run = vlasotile.load(run_landau("field.coupling=0"))
    x, v = run.snapshots["x"].values, run.snapshots["electrons_v"].values[:, None]
    ripple = np.cos(0.5 * (x - 2 * v)) - np.cos(0.5 * x)
    expected = 0.001 * ripple * np.exp(-(v**2) / 2) / np.sqrt(2 * np.pi)
    assert np.abs(change_figure(run.folder).axes[0].images[0].get_array() - expected).max() < 1e-7


def test_a_driven_run_of_two_species_conserves_energy_less_work(driven):
    columns = read_diagnostics(driven)
    errors = conservation_errors(columns)
    gained = columns["total_energy"][-1] / columns["total_energy"][0] - 1
    assert errors[ENERGY_ERROR].max() < 0.02 * gained
    assert {"electrons: number", "ions: number"} < set(errors)
    assert "momentum (absolute)" not in errors


def test_a_comparison_has_a_line_for_each_run(landau, driven):
    lines = comparison_figure(landau, others=[driven]).axes[0].lines
    for line, folder in zip(lines, [landau, driven], strict=True):
        assert np.array_equal(line.get_ydata(), read_diagnostics(folder)["field_energy"])


def test_every_picture_is_written_and_overwriting_removes_it(driven, landau, tmp_path):
    folder = shutil.copytree(driven, tmp_path / "_my $^$")
    assert main([str(folder), str(landau)]) == 0
    assert main([str(folder), "--animate", "--change", "--field"]) == 0
    with Image.open(folder / "animation.gif") as animation:
        assert animation.n_frames == 3
    names = {path.stem for path in folder.glob("*.png")}
    assert names == {"overview", "comparison", "change", "field"}
    launch.run(launch.LANDAU, "time.steps=1", "-o", folder, "--overwrite")
    assert not [*folder.glob("*.png"), *folder.glob("*.gif")]


@pytest.mark.parametrize(
    ("option", "removed", "key"),
    [("--field", 0, "fields"), ("--animate", 20, "snapshot"), ("--change", 0, "snapshot")],
)
def test_missing_data_is_named_by_its_key(results, capsys, monkeypatch, option, removed, key):
    monkeypatch.setattr(Figure, "savefig", lambda *_, **__: None)  # The overview is slow to render.
    (results / f"snapshots/data_{removed:06}.h5").unlink()
    assert main([str(results), option]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert f"output.{key}_every" in message


def test_between_walls_the_spectrum_has_half_waves():
    time, x = np.arange(200) * 0.2, (np.arange(32) + 0.5) / 32 * np.pi
    field = xr.DataArray(np.outer(np.cos(2 * time), np.sin(3 * x)), [("time", time), ("x", x)])
    spectrum = spectrum_of(field, between_walls=True)
    assert np.abs(spectrum.peak()) == pytest.approx([2, 3], abs=0.01)
    assert np.delete(spectrum.amplitude, 3, axis=1).max() < 1e-14
