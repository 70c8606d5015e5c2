"""The readers, on whole, unfinished and damaged results."""

import numpy as np
import pytest

from vlasotile import ResultsError
from vlasotile._read.diagnostics import read_diagnostics, species_names
from vlasotile._read.snapshots import read_nearest_snapshot


def centres(edges, points):
    return edges[0] + (np.arange(points) + 0.5) * (edges[1] - edges[0]) / points


def test_columns_are_read_by_name(landau):
    columns = read_diagnostics(landau)
    assert columns["time"] == pytest.approx(0.1 * np.arange(21))
    assert species_names(columns) == ["electrons"]


@pytest.mark.parametrize("bytes_unwritten", [1, 3, 60])
def test_a_half_written_row_is_left_out(results, bytes_unwritten):
    path = results / "diagnostics.csv"
    path.write_bytes(path.read_bytes()[:-bytes_unwritten])
    assert read_diagnostics(results)["step"][-1] == 19


@pytest.mark.parametrize("text", ["", "step,ti", "step,time\n", "step,time\n0,0."])
def test_a_file_without_a_whole_row_has_no_columns(tmp_path, text):
    (tmp_path / "diagnostics.csv").write_text(text)
    assert read_diagnostics(tmp_path) == {}


@pytest.mark.parametrize("text", ["step,time\n0,zero\n", "step,time\n0,0,0\n", "a,b\n0,0\n"])
def test_a_damaged_table_is_refused_by_name(tmp_path, text):
    (tmp_path / "diagnostics.csv").write_text(text)
    with pytest.raises(ResultsError, match=r"diagnostics\.csv"):
        read_diagnostics(tmp_path)


def test_a_snapshot_spans_the_domain(landau):
    (electrons,) = read_nearest_snapshot(landau, max_points=48).distributions
    assert electrons.f.shape == (48, 16)
    assert electrons.x_range == pytest.approx((0, 4 * np.pi))


def test_a_stride_keeps_each_value_at_its_coordinates(landau):
    (whole,) = read_nearest_snapshot(landau, max_points=48).distributions
    (thinned,) = read_nearest_snapshot(landau, max_points=10).distributions
    assert np.array_equal(thinned.f, whole.f[::5, ::2])
    assert centres(thinned.v_range, 10) == pytest.approx(centres(whole.v_range, 48)[::5])
    assert centres(thinned.x_range, 8) == pytest.approx(centres(whole.x_range, 16)[::2])


def test_a_damaged_snapshot_gives_way_to_the_one_before(results):
    path = results / "snapshots/data_000020.h5"
    path.write_bytes(path.read_bytes()[:500])
    with pytest.warns(UserWarning, match="data_000020"):
        assert read_nearest_snapshot(results, max_points=48).step == 0
