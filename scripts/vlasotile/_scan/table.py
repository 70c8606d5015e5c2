"""scan.csv, which has a row for each run that has ended."""

import csv
import math
from dataclasses import dataclass, field
from pathlib import Path

from vlasotile._cells import aligned, csv_cell, text_of_cell
from vlasotile._errors import ResultsError
from vlasotile._linear.analysis import Analysis
from vlasotile._linear.branches import MISSING
from vlasotile._scan.values import Sweep, Values, number_in

TABLE = "scan.csv"
#: How the remarks of a run begin that the program has not started.
REFUSED = "the run was refused"
#: After the keys.
_COLUMNS = (
    *("k", "omega", "gamma", "omega_theory", "gamma_theory"),
    *("wave", "status", "remarks", "gamma_error"),
)

NUMBER_COLUMNS = (*_COLUMNS[:5], "gamma_error")
#: For each run, its cells by the name of their column.
Cells = dict[Values, dict[str, str]]


@dataclass
class Point:
    """One run of the scan. It has no analysis if it failed, or if no fit was asked for."""

    values: Values
    analysis: Analysis | None = None
    failures: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    is_stopped: bool = False

    @property
    def fit(self) -> complex:
        return self.analysis.wave.value if self.analysis and self.analysis.wave else MISSING

    @property
    def gamma_error(self) -> float:
        return self.analysis.wave.gamma_error if self.analysis and self.analysis.wave else math.nan

    @property
    def theory(self) -> complex:
        return self.analysis.root.value if self.analysis and self.analysis.root else MISSING


def _rows(sweep: Sweep, points: list[Point], digits: int) -> list[list[str]]:
    def cell(number: float, digits: int) -> str:
        return "" if math.isnan(number) else f"{number:.{digits}g}"

    rows = [[*sweep.axes, *_COLUMNS]]
    for point in points:
        k = point.analysis.k if point.analysis else math.nan
        kind = point.analysis.wave.kind if point.analysis and point.analysis.wave else ""
        numbers = k, point.fit.real, point.fit.imag, point.theory.real, point.theory.imag
        status = "failed" if point.failures else "stopped" if point.is_stopped else "ok"
        remarks = "; ".join(point.failures + point.cautions)
        cells = [cell(number, digits) for number in numbers]
        rows.append([*point.values, *cells, kind, status, remarks, cell(point.gamma_error, 2)])
    return rows


def write_table(folder: Path, sweep: Sweep, points: list[Point], earlier: Cells) -> None:
    """Replace the table at once, so that a reader or a kill never finds half of it.

    A run that has not yet ended keeps its `earlier` row.
    """
    heads, *new = _rows(sweep, points, 10)
    known = {
        values: [*values, *(row.get(name, "") for name in _COLUMNS)]
        for values, row in earlier.items()
    }
    known |= {point.values: row for point, row in zip(points, new, strict=True)}
    rows = [heads, *(known[values] for values in sweep.points() if values in known)]
    partial = folder / f"{TABLE}.partial"
    with partial.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(map(csv_cell, row) for row in rows)
    partial.replace(folder / TABLE)


def read_table(folder: Path) -> tuple[list[str], Cells]:
    """Return the keys, and the other cells."""
    path = folder / TABLE
    if not path.exists():
        raise ResultsError(f"{folder} holds no {TABLE}; give the output folder of a scan")
    remedy = "remove it, and the scan with --restart writes it again"
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            lines = [
                list(map(text_of_cell, row)) for row in csv.reader(file) if "".join(row).strip()
            ]
    except (OSError, ValueError, csv.Error) as error:
        raise ResultsError(f"cannot read {path}: {error}; {remedy}") from error
    heads, *rows = lines or [[]]
    count = heads.index(_COLUMNS[0]) if _COLUMNS[0] in heads else 0
    # Release 0.1 wrote no gamma_error.
    if count == 0 or not set(heads[count:]) >= set(_COLUMNS[:-1]):
        raise ResultsError(f"{path} no longer has a scan's columns, parted by commas; {remedy}")
    cells = {
        tuple(row[:count]): dict(zip(heads[count:], row[count:], strict=False)) for row in rows
    }
    for values, row in cells.items():
        numbers = (row.get(name) for name in NUMBER_COLUMNS)
        if not row.get("status", "").isalpha() or any(n and number_in(n) is None for n in numbers):
            raise ResultsError(f"{path} has been edited in the row of {values[0]!r}; {remedy}")
    return heads[:count], cells


def printed_table(sweep: Sweep, points: list[Point]) -> str:
    """Return the table up to `status`, since remarks are printed as they arise."""
    rows = [row[: -len(_COLUMNS) + _COLUMNS.index("remarks")] for row in _rows(sweep, points, 6)]
    if not any(point.analysis for point in points):
        rows = [[*row[: len(sweep.axes)], row[-1]] for row in rows]
    return aligned([[cell or "-" for cell in row] for row in rows])
