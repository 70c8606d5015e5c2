"""Reads diagnostics.csv."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vlasotile._errors import NothingToPlotError, ResultsError
from vlasotile._read.config import SIDES

Columns = dict[str, NDArray[np.float64]]


def read_diagnostics(folder: Path) -> Columns:
    """Return the columns by name; none if the run has written no whole row."""
    path = folder / "diagnostics.csv"
    if not path.exists():
        return {}
    try:
        # What follows the last newline is a row still being written, even if it would parse.
        lines = path.read_text(encoding="utf-8-sig").split("\n")[:-1]
        rows = [line for line in lines[1:] if line.strip()]
        if not rows:
            return {}
        table = np.loadtxt(rows, delimiter=",", ndmin=2)
    except (OSError, ValueError) as error:
        raise ResultsError(f"cannot read {path}: {error}") from error
    names = [name.strip() for name in lines[0].split(",")]
    if len(names) != table.shape[1]:
        raise ResultsError(f"{path} names {len(names)} columns, but holds {table.shape[1]}")
    if "time" not in names:
        raise ResultsError(f"{path} has no column named time")
    return dict(zip(names, table.T, strict=True))


def require_diagnostics(folder: Path) -> Columns:
    """Return the columns by name, or raise ResultsError if the run has written no whole row."""
    if columns := read_diagnostics(folder):
        return columns
    raise NothingToPlotError(
        f"{folder} holds no row of diagnostics.csv; set output.diagnostics_every"
    )


def species_names(columns: Columns) -> list[str]:
    """Return the species that have columns, in the file's order."""
    return [name.removesuffix("_number") for name in columns if name.endswith("_number")]


def flow_columns(columns: Columns, species: str, suffix: str = "") -> Columns:
    """Return each way by which the species has come and gone, signed as a gain.

    The suffix is "_energy" for their kinetic energy. A periodic run without sources has none.
    """
    signs = {f"sourced{suffix}": 1, f"lost{suffix}": -1}
    for side in SIDES:
        signs |= {f"injected{suffix}_{side}": 1, f"absorbed{suffix}_{side}": -1}
    return {
        way: sign * columns[f"{species}_{way}"]
        for way, sign in signs.items()
        if f"{species}_{way}" in columns
    }


def particles_gained(columns: Columns, species: str) -> NDArray[np.float64]:
    """Return all that has entered since the start, less all that has left."""
    return sum(flow_columns(columns, species).values(), np.zeros_like(columns["time"]))


def meets_a_wall(columns: Columns, species: str) -> bool:
    """Whether more than a billionth of the species has come or gone through the walls."""
    least = 1e-9 * np.abs(columns[f"{species}_number"]).max()
    flows = flow_columns(columns, species).items()
    return any(way.endswith(SIDES) and np.abs(flow).max() > least for way, flow in flows)
