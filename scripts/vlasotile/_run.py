"""The results of a run: its datasets, its case, its waves and its pictures."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matplotlib.figure import Figure

from vlasotile._errors import NoFitError, require_folder
from vlasotile._feedback import in_python_terms, warn
from vlasotile._figures.catalogue import figure_of
from vlasotile._linear.analysis import analyse
from vlasotile._linear.wave import Wave
from vlasotile._read.config import Config
from vlasotile._read.coordinates import tidy_times
from vlasotile._read.diagnostics import require_diagnostics
from vlasotile._read.summary import read_summary

# xarray is imported where it is used: it is slow to load, and the default pictures do without it.
if TYPE_CHECKING:
    import xarray as xr


def load(folder: str | os.PathLike[str]) -> Run:
    """Return the results in the output folder of a run, which may still be going.

    Nothing is read yet. Raises ResultsError if there is no such folder.
    """
    return Run(folder)


class Run:
    """The results of a run, as `run` and `load` return them. It serves wherever its folder does.

    Each dataset holds the times that had been written when it was first used, and raises
    ResultsError if there are none. No file is kept open.
    """

    def __init__(self, folder: str | os.PathLike[str], _owner: object = None) -> None:
        self.folder = require_folder(Path(folder).expanduser()).absolute()
        #: Keeps a temporary folder on the disk.
        self._owner = _owner

    def __repr__(self) -> str:
        return f"vlasotile.load({str(self.folder)!r})"

    def __fspath__(self) -> str:
        return str(self.folder)

    @cached_property
    def case(self) -> dict[str, Any]:
        """config.toml, with the value of each formula that is a constant.

        `vlasotile.run` takes it as a case, and then uses the formulas again, not their values.
        """
        return Config(self.folder).tables

    @cached_property
    def summary(self) -> dict[str, Any]:
        """summary.json, which a run writes as it ends."""
        return read_summary(self.folder)

    @cached_property
    def diagnostics(self) -> xr.Dataset:
        """The columns of diagnostics.csv against `time`, with `step` as a second coordinate."""
        import xarray as xr

        columns = require_diagnostics(self.folder)
        coordinates = {"time": ("time", tidy_times(columns.pop("time"), self.folder))}
        if "step" in columns:
            coordinates["step"] = ("time", columns.pop("step").astype("int64"))
        return xr.Dataset({name: ("time", column) for name, column in columns.items()}, coordinates)

    @cached_property
    def fields(self) -> xr.Dataset:
        """The arrays of fields.h5 against `time`, and `x` or `<species>_v`; read when used."""
        from vlasotile._read.fields import open_fields

        return open_fields(self.folder, self._owner)

    @cached_property
    def snapshots(self) -> xr.Dataset:
        """`<species>_f`, `<species>_density`, `E` and `phi` against `time`; read when used.

        If a restart changed the stride, this warns and keeps the points that all snapshots have.
        """
        from vlasotile._read.series import open_snapshots

        return open_snapshots(self.folder, self._owner)

    def snapshot(self, step: int) -> xr.Dataset:
        """Return the snapshot of one step on all its points, without opening the others."""
        from vlasotile._read.series import open_snapshot

        return open_snapshot(self.folder, step, self._owner)

    def fit(
        self, start: float | None = None, end: float | None = None, mode: int = 1
    ) -> list[Wave]:
        """Return the waves in a harmonic of E between two times, strongest first.

        Without either time, the window is the run's linear stage. Each wave has the nearest root of
        the dispersion relation beside it. Doubts become warnings. Raises NoFitError with the reason
        if there is no wave, and ResultsError if the run does not record that mode.
        """
        result = analyse(self.folder, (start, end), mode)
        if not result.waves:
            raise NoFitError(in_python_terms(result.failures[0].removeprefix("no fit: ")))
        warn(result.failures + result.cautions)
        return result.waves

    def figure(self, name: str = "overview", **options: Any) -> Figure:
        """Return a picture of the run, and write no file; `savefig` does that, also as PDF.

        The pictures are overview, phase-space, mean-f, profiles, modes, change, field, fit,
        comparison and trace. Each takes those options that apply to it: `log=True`, `species`, the
        `time` of a snapshot, and the pairs `x_range`, `v_range` and `t_range`. A fit takes the
        arguments of `fit`, a comparison a list of `others`, and a trace those of `plot_trace`.
        """
        return figure_of(self.folder, name, options)
