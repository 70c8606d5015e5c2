"""Reads a scan as one xarray dataset."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from vlasotile._arrays import Reals
from vlasotile._errors import ResultsError, require_folder
from vlasotile._read.coordinates import tidy_times
from vlasotile._read.diagnostics import Columns, read_diagnostics
from vlasotile._read.hdf5 import Indices
from vlasotile._scan.table import NUMBER_COLUMNS, REFUSED, TABLE, read_table
from vlasotile._scan.values import Sweep, number_in

if TYPE_CHECKING:
    import xarray as xr

#: The variable of each column of numbers. A scanned constant is often named k.
_NUMBERS = {name: name for name in NUMBER_COLUMNS} | {"k": "wavenumber"}
_Place = tuple[int, ...]


def load_scan(folder: str | os.PathLike[str]) -> xr.Dataset:
    """Return the runs of a scan that have ended, with a dimension for each scanned key.

    The dimension of constants.k is `k`, and that of time.dt is `time_dt`. The variables are the
    columns of scan.csv, each run's `folder`, and the columns of the runs' diagnostics.csv, which
    have `time` as a further dimension. What a run lacks is NaN. Raises ResultsError.
    """
    import xarray as xr

    from vlasotile._read.lazy import lazy_variable

    path = require_folder(Path(folder).expanduser()).absolute()
    keys, rows = read_table(path)
    if not rows:
        raise ResultsError(f"{path / TABLE} lists no run yet; wait for the first to end")
    sweep = Sweep({key: list(dict.fromkeys(row[n] for row in rows)) for n, key in enumerate(keys)})
    shape = tuple(map(len, sweep.axes.values()))
    places = dict(zip(sweep.points(), np.ndindex(shape), strict=True))

    def cells(name: str) -> list[str]:
        return [rows.get(values, {}).get(name, "") for values in places]

    folders = {places[values]: path / sweep.folder_name(values) for values in rows}
    columns: dict[str, Sequence[Any]] = {name: cells(name) for name in ("status", "remarks")}
    columns["folder"] = [str(folders.get(place, "")) for place in places.values()]
    if any(cells("k")):
        columns["wave"] = cells("wave")
        for head, name in _NUMBERS.items():
            columns[name] = [
                np.nan if (n := number_in(cell)) is None else n for cell in cells(head)
            ]

    # A refused run leaves in its folder whatever an earlier one wrote, which may be other physics.
    is_own = {
        places[values]: not row.get("remarks", "").startswith(REFUSED)
        for values, row in rows.items()
    }
    runs = {
        place: each for place, at in folders.items() if is_own[place] and (each := _diagnostics(at))
    }
    time = np.unique(np.concatenate([[], *(each["time"] for each in runs.values())]))
    histories = {name: None for each in runs.values() for name in each if name != "time"}

    dimensions = _dimension_names(keys, {*columns, *histories, "time"})
    variables = {
        name: xr.Variable(dimensions, np.reshape(of, shape)) for name, of in columns.items()
    }
    sizes = {**dict(zip(dimensions, shape, strict=True)), "time": len(time)}
    for name in histories:
        # Runs with different steps share few times, so the whole array may not fit in memory.
        variables[name] = lazy_variable(sizes, partial(_gather, runs, name, time))
    coordinates: dict[str, Any] = {
        name: (name, _typed(texts), {"key": key})
        for name, (key, texts) in zip(dimensions, sweep.axes.items(), strict=True)
    }
    return xr.Dataset(variables, coordinates | ({"time": time} if runs else {}))


def _diagnostics(folder: Path) -> Columns:
    try:
        columns = read_diagnostics(folder)
    except ResultsError as error:
        warnings.warn(str(error), stacklevel=2)
        return {}
    return columns and columns | {"time": tidy_times(columns["time"], folder)}


def _gather(runs: dict[_Place, Columns], name: str, time: Reals, axes: Sequence[Indices]) -> Reals:
    *along_keys, rows = axes
    values = np.full([len(axis) for axis in axes], np.nan)
    for at in np.ndindex(values.shape[:-1]):
        columns = runs.get(tuple(int(axis[n]) for axis, n in zip(along_keys, at, strict=True)), {})
        if name in columns:
            own = np.searchsorted(columns["time"], time[rows]).clip(max=len(columns["time"]) - 1)
            values[at] = np.where(columns["time"][own] == time[rows], columns[name][own], np.nan)
    return values


def _dimension_names(keys: list[str], taken: set[str]) -> list[str]:
    """A constant has its bare name, unless that is taken, as omega is."""
    names = [key.replace(".", "_").replace("-", "_") for key in keys]
    bare = [key.removeprefix("constants.") for key in keys]
    return [
        short if short != key and short not in {*taken, *names} else name
        for key, short, name in zip(keys, bare, names, strict=True)
    ]


def _typed(texts: list[str]) -> NDArray[Any]:
    numbers = [number_in(text) for text in texts]
    if None not in numbers:
        are_whole = all(text.lstrip("-").isdecimal() for text in texts)
        return np.array(numbers, dtype=np.int64 if are_whole else np.float64)
    if set(texts) <= {"true", "false"}:
        return np.array([text == "true" for text in texts])
    return np.array(texts)
