"""The page that the pictures of a run share."""

from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from numpy.typing import NDArray

# A little more than the pixels across a panel.
MAX_POINTS_PER_AXIS = 1024


def panel_grid(rows: int) -> tuple[Figure, NDArray[Any]]:
    """Return a figure, and its axes in rows of two."""
    layout = ConstrainedLayoutEngine(w_pad=0.12, h_pad=0.08)
    figure = Figure(figsize=(12, 0.8 + 3.7 * rows), layout=layout)
    return figure, figure.subplots(rows, 2, squeeze=False)


def set_heading(figure: Figure, text: str) -> None:
    """Set the figure's title, in which a folder's name may hold any character."""
    figure.suptitle(text, fontweight="bold", parse_math=False)


def label_empty_panel(axes: Axes, reason: str) -> None:
    """Say why a panel is empty."""
    axes.text(0.5, 0.5, reason, ha="center", color="0.4", transform=axes.transAxes)
    axes.set(xticks=[], yticks=[])


def save_picture(figure: Figure, path: Path, dpi: int = 130) -> Path:
    """Write the figure, and return the path."""
    figure.savefig(path, dpi=dpi)
    return path
