"""Reads fields.h5 as a lazy dataset."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import xarray as xr
from numpy.typing import NDArray

from vlasotile._errors import NothingToPlotError, ResultsError
from vlasotile._read.coordinates import tidy_times
from vlasotile._read.hdf5 import Indices, opened, read_points
from vlasotile._read.lazy import lazy_variable
from vlasotile._read.moments import field_times


def open_fields(folder: Path, owner: object = None) -> xr.Dataset:
    """Return the rows written so far. `owner` is that of `lazy_variable`."""
    path = folder / "fields.h5"
    if not path.exists():
        raise NothingToPlotError(f"{folder} holds no fields.h5; run with output.fields_every=1")
    time = field_times(folder)
    with opened(path) as file:
        # A user may have added groups and links.
        arrays = {name: one for name, one in file.items() if isinstance(one, h5py.Dataset)}
        axes = {name: array[...] for name, array in arrays.items() if array.ndim == 1}
        variables = {}
        for name, array in arrays.items():
            across = f"{name.removesuffix('_mean_f')}_v" if name.endswith("_mean_f") else "x"
            if array.ndim != 2 or len(array) < len(time) or array.shape[1] != len(axes[across]):
                continue
            sizes = {"time": len(time), across: len(axes[across])}
            read = partial(_read_rows, path.absolute(), name, time, sizes[across])
            variables[name] = lazy_variable(sizes, read, owner)
    return xr.Dataset(variables, {**axes, "time": tidy_times(time, folder)})


def _read_rows(
    path: Path, name: str, time: NDArray[np.float64], width: int, axes: Sequence[Indices]
) -> NDArray[np.float64]:
    # A run replaces the file to make room for more rows, so each read opens it anew.
    with opened(path) as file:
        rows = axes[0]
        if (
            file[name].shape[1] != width
            or len(file["time"]) <= rows.max()
            or not np.array_equal(read_points(file["time"], [rows]), time[rows])
        ):
            raise ResultsError(f"{path} no longer holds the rows that it did; load the run again")
        return read_points(file[name], axes)
