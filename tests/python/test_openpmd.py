"""The program's snapshots, as the standard's own tools see them."""

import numpy as np
import pytest
from openpmd_validator.check_h5 import check_file
from openpmd_viewer import OpenPMDTimeSeries

from vlasotile._read.diagnostics import read_diagnostics


@pytest.fixture(scope="module")
def series(landau):
    return OpenPMDTimeSeries(str(landau / "snapshots"), backend="h5py")


@pytest.mark.parametrize("name", ["data_000000.h5", "data_000020.h5"])
def test_the_validator_finds_no_error(landau, name):
    errors, _warnings = check_file(str(landau / "snapshots" / name))
    assert errors == 0


def test_the_viewer_finds_the_first_and_last_steps(series):
    assert list(series.iterations) == [0, 20]
    assert series.t == pytest.approx([0, 2])


def test_the_viewer_puts_f_at_the_cell_centres(series):
    f, grid = series.get_field("electrons_f", iteration=0)
    assert grid.x == pytest.approx((np.arange(16) + 0.5) * 4 * np.pi / 16)
    maxwellian = np.exp(-(grid.v**2) / 2) / np.sqrt(2 * np.pi)
    assert f == pytest.approx(np.outer(maxwellian, 1 + 0.001 * np.cos(0.5 * grid.x)))


def test_the_field_in_the_viewer_has_the_energy_of_the_diagnostics(series, landau):
    field, grid = series.get_field("E", "x", iteration=20)
    energy = 0.5 * np.sum(field**2) * grid.dx
    assert energy == pytest.approx(read_diagnostics(landau)["field_energy"][-1], rel=1e-9, abs=0)
