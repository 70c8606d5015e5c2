"""Runs a scan, fits its runs, and writes its table and its picture."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vlasotile._batch import (
    BatchOptions,
    Outcome,
    check_cases,
    check_restart,
    claim_folder,
    run_batch,
)
from vlasotile._case import Case, CaseLike, Overrides, flattened
from vlasotile._errors import InputError, ResultsError
from vlasotile._feedback import RUNS_BAR, progress_bar, warn
from vlasotile._figures.fit import draw_fit
from vlasotile._figures.layout import remove_picture, save_picture
from vlasotile._linear.analysis import Window, analyse, window_of
from vlasotile._programs import find_programs
from vlasotile._scan.dataset import load_scan
from vlasotile._scan.figure import histories_figure, rates_figure
from vlasotile._scan.table import REFUSED, TABLE, Cells, Point, read_table, write_table
from vlasotile._scan.values import Sweep, Values, sweep_of
from vlasotile._solve import batch_folder, folder_flags

if TYPE_CHECKING:
    import xarray as xr


def scan(
    case: CaseLike,
    values: Mapping[str, Iterable[Any]],
    overrides: Overrides | None = None,
    *,
    fit: bool | Window = False,
    mode: int = 1,
    output: str | os.PathLike[str] | None = None,
    ranks: int = 1,
    threads: int | None = None,
    jobs: int | None = None,
    overwrite: bool = False,
    restart: bool = False,
    progress: bool | None = None,
) -> xr.Dataset:
    """Run a case for each combination of `values`, and return the dataset of `load_scan`.

    `values` is a dict such as ``{"constants.k": [0.3, 0.4], "scheme.degree": [3, 5]}``. `fit` is
    True to fit a `mode` of each run in a window of its own, or one window ``(start, end)`` for all.
    As many runs go side by side as the cores and the memory hold, or `jobs`. `restart` keeps the
    runs that have finished, and goes on with the others. The other arguments are those of `run`;
    without `output`, only the dataset is kept.

    A run or a fit that fails gives a warning, and NaN in the dataset. Raises InputError if the case
    is refused for all values.
    """
    sweep = sweep_of(values)
    given = Case(case, find_programs()).overridden(overrides)
    if twice := sweep.axes.keys() & dict(flattened(overrides or {})):
        raise InputError(f"{twice.pop()} is scanned, and so must not be among the overrides")
    flags = folder_flags(output, overwrite=overwrite, restart=restart)
    options = BatchOptions(flags, ranks, threads, jobs)
    window = window_of(fit, mode)
    with batch_folder(output) as folder:
        job = Scan(given, sweep, folder, options, window, mode, "png" if output else None)
        with progress_bar(progress, total=len(sweep.points()), **RUNS_BAR) as bar:
            points = job.run(show_progress=lambda done: bar.update(done - bar.n))
        for point in points:
            warn(f"{sweep.label(point.values)}: {text}" for text in point.failures + point.cautions)
        dataset = load_scan(folder)
    return dataset if output else dataset.drop_vars("folder")


@dataclass(frozen=True)
class Scan:
    """Without a `window` nothing is fitted, and without a `picture_format` nothing is drawn."""

    case: Case
    sweep: Sweep
    folder: Path
    options: BatchOptions
    window: Window | None
    mode: int
    picture_format: str | None

    def run(
        self,
        show_point: Callable[[Point], object] = lambda _: None,
        show_progress: Callable[[float], object] = lambda _: None,
    ) -> list[Point]:
        """Return the points in the sweep's order. The table is written again after each run."""
        values_in = {self._folder_of(values): values for values in self.sweep.points()}
        cases = {folder: self._case_of(values) for folder, values in values_in.items()}
        claim_folder(self.folder, self.options.flags, (TABLE, "scan.png", "*=*/config.toml"))
        earlier = self._earlier_rows(cases) if "--restart" in self.options.flags else {}
        most_jobs = self._check(cases)
        self.folder.mkdir(parents=True, exist_ok=True)
        remove_picture(self.folder, "scan")
        write_table(self.folder, self.sweep, [], earlier)
        ended: dict[Path, Point] = {}
        with run_batch(cases, self.options, most_jobs, show_progress) as outcomes:
            for folder, outcome in outcomes:
                ended[folder] = self._measure(values_in[folder], outcome)
                points = [ended[folder] for folder in cases if folder in ended]
                write_table(self.folder, self.sweep, points, earlier)
                show_point(ended[folder])
        if self.picture_format:
            if self.window:
                figure = rates_figure(self.sweep, points)
            else:
                figure = histories_figure(self.folder, self.sweep, points)
            save_picture(figure, self.folder / f"scan.{self.picture_format}", 110)
        return points

    def _folder_of(self, values: Values) -> Path:
        return self.folder / self.sweep.folder_name(values)

    def _case_of(self, values: Values) -> Case:
        return self.case.overridden(self.sweep.overrides(values))

    def _earlier_rows(self, cases: dict[Path, Case]) -> Cells:
        """Return those of the scan that is restarted. Raises InputError if this is another."""
        rows: Cells = {}
        if (self.folder / TABLE).exists():
            keys, rows = read_table(self.folder)
            if keys != list(self.sweep.axes):
                raise InputError(
                    f"{self.folder} holds a scan of {' and then '.join(keys)}; scan those keys in "
                    "that order, or choose another folder with --output"
                )
        for values, row in rows.items():
            if self._folder_of(values) not in cases and row.get("status") != "failed":
                raise InputError(
                    f"the scan in {self.folder} has the run {self.sweep.label(values)}; give its "
                    "values again beside any new ones, as finished runs are not repeated"
                )
        check_restart(cases, may_extend=True)
        return rows

    def _check(self, cases: dict[Path, Case]) -> int:
        """Refuse bad input before anything is written, and return what `check_cases` does."""
        # The largest grid is most likely at a corner of the sweep.
        ends = ((values[0], values[-1]) for values in self.sweep.axes.values())
        corners = dict.fromkeys(map(self._folder_of, itertools.product(*ends)))
        others = [case for folder, case in cases.items() if folder not in corners]
        return check_cases([cases[folder] for folder in corners], others, self.options)

    def _measure(self, values: Values, outcome: Outcome) -> Point:
        folder = self._folder_of(values)
        point = Point(values, cautions=outcome.warnings, is_stopped=outcome.is_stopped)
        remove_picture(folder, "fit")
        if outcome.failure:
            ending = REFUSED if outcome.is_refused else "the run failed"
            point.failures.append(f"{ending}: {outcome.failure}")
            return point
        if outcome.is_stopped:
            point.cautions.append("the run stopped before its end; --restart goes on with it")
        if self.window is None:
            return point
        try:
            point.analysis = analyse(folder, self.window, self.mode)
        except ResultsError as error:
            point.failures.append(f"no fit: {error}")
            return point
        point.failures += point.analysis.failures
        point.cautions += point.analysis.cautions
        if self.picture_format:
            save_picture(draw_fit(point.analysis, folder), folder / f"fit.{self.picture_format}")
        return point
