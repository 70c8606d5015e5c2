"""The field against x and t, and against k and omega."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from numpy.typing import NDArray

from vlasotile._errors import NothingToPlotError, require_folder
from vlasotile._figures.layout import (
    MAX_POINTS_PER_AXIS,
    drawable_unit,
    label_empty_panel,
    panel_grid,
    save_picture,
    set_heading,
)
from vlasotile._figures.phase_space import add_colour_bar, largest_magnitude
from vlasotile._read.config import config_if_readable
from vlasotile._read.zoom import Range, points_within
from vlasotile._spectrum import Spectrum, evenly_spaced, spectrum_of

if TYPE_CHECKING:
    import xarray as xr

FEWEST_ROWS = 4
# Parts of the spectrum's peak: the end of the colour scale, and the faintest line kept in view.
FAINTEST_COLOUR = 1e-4
FAINTEST_LINE = 1e-2
# A little fewer than the pixels up a panel.
SPECTRUM_CELLS = 400


def plot_field(folder: str | os.PathLike[str]) -> Path:
    """Write field.png: E against x and t, and its spectrum against k and omega.

    Returns its path. Raises ResultsError unless the run has four rows of fields.h5 or more.
    """
    return save_picture(field_figure(Path(folder)), Path(folder) / "field.png")


def field_figure(
    folder: Path, *, x_range: Range | None = None, t_range: Range | None = None
) -> Figure:
    """Return a figure with the two panels. The spectrum is always that of the whole box."""
    from vlasotile._read.fields import open_fields

    field = open_fields(require_folder(folder))["E"]
    if t_range and field.sizes["time"]:
        field = field[points_within(field["time"].to_numpy(), t_range, "t")]
    if field.sizes["time"] < FEWEST_ROWS:
        raise NothingToPlotError(
            f"the pictures of E need {FEWEST_ROWS} rows of {folder / 'fields.h5'}, which has "
            f"{field.sizes['time']}{' in that range' if t_range else ''}; wait for more, or lower "
            "output.fields_every"
        )
    figure, ((left, right),) = panel_grid(1)
    _draw_history(left, field, x_range)
    even = field[evenly_spaced(field["time"].to_numpy())]
    span = f"$t$ from {float(even['time'][0]):g} to {float(even['time'][-1]):g}"
    right.set(title=rf"$|E(k, \omega)|$, {span}", xlabel="$k$", ylabel=r"$\omega$")
    config = config_if_readable(folder)
    if field.sizes["x"] > 1:
        _draw_spectrum(right, spectrum_of(even, between_walls=bool(config and config.has_walls)))
    else:
        label_empty_panel(right, "one point in x has no harmonics")
    set_heading(figure, f"{folder.resolve().name}: the self-consistent field")
    return figure


def _draw_history(axes: Axes, field: xr.DataArray, x_range: Range | None) -> None:
    shown = field[
        points_within(field["time"].to_numpy(), None, "t", MAX_POINTS_PER_AXIS),
        points_within(field["x"].to_numpy(), x_range, "x", MAX_POINTS_PER_AXIS),
    ]
    values = shown.to_numpy()
    unit, label = drawable_unit(largest_magnitude(values))
    values = values / unit
    limit = largest_magnitude(values)
    x, time = (_edges(shown[name].to_numpy()) for name in ("x", "time"))
    image = axes.pcolorfast(x, time, values, cmap="RdBu_r", norm=Normalize(-limit, limit))
    axes.set(title=f"$E(x, t)${label}", xlabel="$x$", ylabel="$t$")
    add_colour_bar(axes, image)


def _draw_spectrum(axes: Axes, spectrum: Spectrum) -> None:
    top = spectrum.amplitude.max()
    if top == 0:
        label_empty_panel(axes, "zero throughout")
        return
    size = np.abs(spectrum.omega)
    in_view = size <= 1.5 * size[spectrum.amplitude.max(axis=1) >= FAINTEST_LINE * top].max()
    omega, values = spectrum.omega[in_view], spectrum.amplitude[in_view]
    scale = LogNorm(FAINTEST_COLOUR * top, top)
    values = np.maximum(_strongest_per_pixel(values), FAINTEST_COLOUR * top)
    extent = (*_edges(spectrum.k)[[0, -1]], *_edges(omega)[[0, -1]])
    image = axes.imshow(
        values, cmap="magma", norm=scale, origin="lower", aspect="auto", extent=extent
    )
    add_colour_bar(axes, image)
    image.set_interpolation("nearest")  # There is nothing between one harmonic and the next.
    peak_omega, peak_k = spectrum.peak()
    label = rf"peak: $k$ = {peak_k:.3g}, $|\omega|$ = {abs(peak_omega):.3g}"
    axes.plot(peak_k, peak_omega, "+", color="tab:blue", label=label)
    axes.legend(loc="upper right", fontsize=9)


def _strongest_per_pixel(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Merge neighbouring cells, so that no narrow line falls between two pixels."""
    for axis, size in enumerate(values.shape):
        cells = min(size, SPECTRUM_CELLS)
        values = np.maximum.reduceat(values, np.arange(cells) * size // cells, axis=axis)
    return values


def _edges(centres: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the edges of cells around the points, which may be unevenly spaced."""
    if len(centres) == 1:
        return np.array([centres[0] - 0.5, centres[0] + 0.5])
    padded = np.pad(centres, 1, mode="reflect", reflect_type="odd")
    return (padded[1:] + padded[:-1]) / 2
