"""The diagnostics of several runs on the same axes."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from vlasotile._errors import ResultsError, require_folder
from vlasotile._figures.histories import ENERGY_ERROR, OPEN_ENERGY_ERROR, conservation_errors
from vlasotile._figures.layout import label_empty_panel, panel_grid, save_picture, set_log_scale
from vlasotile._read.diagnostics import Columns, require_diagnostics
from vlasotile._read.zoom import Range, is_within

DASHES: tuple[Literal["-", "--", "-."], ...] = ("-", "--", "-.")
TITLES = (
    "Field energy",
    "Largest $|E|$",
    "Relative change of energy less external work",
    "Relative change of the $L^2$ norm, largest of any species",
)


def plot_comparison(folders: Iterable[str | os.PathLike[str]]) -> Path:
    """Write comparison.png into the first folder: every run's field and conservation errors.

    Returns its path. Raises ResultsError if a run has no diagnostics.
    """
    paths = [] if isinstance(folders, str | os.PathLike) else [Path(each) for each in folders]
    if not paths:
        raise ResultsError("a comparison needs a list of output folders")
    return save_picture(comparison_figure(paths[0], others=paths[1:]), paths[0] / "comparison.png")


def comparison_figure(
    first: Path, *, others: Iterable[str | os.PathLike[str]] = (), t_range: Range | None = None
) -> Figure:
    """Return a figure with a line for each run in each panel."""
    folders = [first, *map(Path, [others] if isinstance(others, str | os.PathLike) else others)]
    figure, panels = panel_grid(2)
    keys = []
    for index, folder in enumerate(folders):
        columns = require_diagnostics(require_folder(folder))
        # Runs that agree would hide each other if all were drawn solid.
        colour, dashes = f"C{index}", DASHES[index % len(DASHES)]
        keys.append(Line2D([], [], color=colour, linestyle=dashes))
        for axes, values in zip(panels.flat, _curves(columns), strict=True):
            shown = np.isfinite(values) & (values > 0) & is_within(columns["time"], t_range)
            if shown.any():
                time, marker = columns["time"][shown], "." if shown.sum() < 30 else ""
                axes.plot(time, values[shown], dashes, color=colour, lw=1.2, marker=marker)
    for axes, title in zip(panels.flat, TITLES, strict=True):
        axes.set(title=title, xlabel="$t$")
        set_log_scale(axes)
        axes.grid(alpha=0.25)
        if not axes.lines:
            label_empty_panel(axes, "no positive values")
    legend = panels[1, 0].legend(
        keys, _labels(folders), loc="upper left", bbox_to_anchor=(0, -0.16), ncols=2, frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure


def _curves(columns: Columns) -> list[NDArray[np.float64]]:
    absent = np.zeros_like(columns["time"])
    errors = conservation_errors(columns)
    norms = [values for label, values in errors.items() if label.endswith(" norm")]
    return [
        columns.get("field_energy", absent),
        columns.get("max_field", absent),
        errors.get(ENERGY_ERROR, errors.get(OPEN_ENERGY_ERROR, absent)),
        np.max([absent, *norms], axis=0),
    ]


def _labels(folders: Sequence[Path]) -> list[str]:
    """Return each path from the folder that holds them all."""
    paths = [folder.resolve() for folder in folders]
    base = os.path.commonpath([path.parent for path in paths])
    return [str(path.relative_to(base)) for path in paths]
