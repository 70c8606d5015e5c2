"""The page that the pictures share."""

import io
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from numpy.typing import NDArray

FORMATS = ("png", "pdf", "svg")
# A little more than the pixels across a panel.
MAX_POINTS_PER_AXIS = 1024
#: In a picture's metadata, so that the program's --overwrite can tell it from a user's own.
_MARK = "drawn by vlasotile-plot"


class NotebookFigure(Figure):
    """A figure that a notebook shows, though pyplot does not know of it."""

    def _repr_png_(self) -> bytes:
        stream = io.BytesIO()
        self.savefig(stream, format="png")
        return stream.getvalue()


def new_figure(width_inches: float, height_inches: float) -> Figure:
    layout = ConstrainedLayoutEngine(w_pad=0.12, h_pad=0.08)
    return NotebookFigure(figsize=(width_inches, height_inches), layout=layout)


def panel_grid(rows: int, columns: int = 2) -> tuple[Figure, NDArray[Any]]:
    """Return a figure, and its axes by row and column."""
    figure = new_figure(4 + 4 * columns, 0.8 + 3.7 * rows)
    return figure, figure.subplots(rows, columns, squeeze=False)


def set_heading(figure: Figure, text: str) -> None:
    """Set the figure's title, in which a folder's name may hold any character."""
    figure.suptitle(text, fontweight="bold", parse_math=False)


def label_empty_panel(axes: Axes, reason: str) -> None:
    """Say why a panel is empty."""
    axes.text(0.5, 0.5, reason, ha="center", color="0.4", transform=axes.transAxes)
    axes.set(xticks=[], yticks=[])


def set_log_scale(axes: Axes, most_decades: float = 100) -> None:
    """Give the lines a log axis, which a few tiny values do not stretch.

    Those are the rounding errors of a neutral start, and the nodes of a standing wave.
    """
    curves = [np.asarray(line.get_ydata(), dtype=np.float64) for line in axes.lines]
    curves = [curve[np.isfinite(curve) & (curve > 0)] for curve in curves]
    logarithms = [np.log10(curve) for curve in curves if curve.size]
    if not logarithms:
        return
    top = max(curve.max() for curve in logarithms)
    bottom = min(
        max(each.min(), np.quantile(each, 0.05, method="higher") - 2) for each in logarithms
    )
    bottom = max(bottom, top - most_decades)
    margin = max(0.04 * (top - bottom), 0.01)
    # Matplotlib's ticks overflow near the ends of the range of a double.
    low, high = np.clip([bottom - margin, top + margin], [-250, -249], [249, 250])
    axes.set_ylim(10.0**low, 10.0**high)
    axes.set_yscale("log", nonpositive="mask")


def save_picture(figure: Figure, path: Path, dpi: int = 130) -> Path:
    """Write the figure in the format of the path's suffix, and return the path."""
    is_png = path.suffix == ".png"
    # Journals refuse the Type 3 fonts that are Matplotlib's default.
    with mpl.rc_context({"pdf.fonttype": 42}):
        metadata = {"Software" if is_png else "Creator": _MARK}
        known = path.suffix[1:] in FORMATS
        figure.savefig(path, dpi=dpi if is_png else 300, metadata=metadata if known else None)
    return path


def remove_picture(folder: Path, stem: str) -> None:
    """Remove one that is out of date: its PNG, and its PDF and SVG if they bear the mark."""
    for path in (folder / f"{stem}.{suffix}" for suffix in FORMATS):
        if path.is_file() and (path.suffix == ".png" or _MARK.encode() in path.read_bytes()):
            path.unlink()


def drawable_unit(largest: float) -> tuple[float, str]:
    """Return a divisor for values so extreme that Matplotlib fails, and its text for a label."""
    if 1e-100 < largest < 1e100 or not 0 < largest < np.inf:
        return 1, ""
    power = max(int(np.log10(largest)), -307)
    return 10.0**power, f" / $10^{{{power}}}$"


def colours_over_time(count: int) -> NDArray[np.float64]:
    """From light to dark, so that the last curve stands out."""
    return np.asarray(mpl.colormaps["viridis"](np.linspace(0, 0.85, count)[::-1]))


def evenly_chosen(count: int, most: int) -> NDArray[np.intp]:
    """Return at most `most` of the indices below `count`, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
