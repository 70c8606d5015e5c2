"""The density, the mean velocity, the temperature and the potential against x."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import scipy
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vlasotile._arrays import Reals
from vlasotile._errors import NothingToPlotError
from vlasotile._figures.layout import drawable_unit, label_empty_panel, panel_grid, set_heading
from vlasotile._figures.sheath import species_label, species_style
from vlasotile._read.hdf5 import opened
from vlasotile._read.moments import (
    Moments,
    field_times_if_readable,
    moments_of_fields,
    moments_of_snapshot,
)
from vlasotile._read.snapshots import nearest_time, read_profiles, snapshot_times
from vlasotile._read.zoom import Range, Zoom, points_within

TITLES = {
    "density": "Density $n$",
    "velocity": "Mean velocity $u$",
    "temperature": "Temperature $T$",
}


def profiles_figure(
    folder: Path,
    *,
    x_range: Range | None = None,
    time: float | None = None,
    species: str | None = None,
) -> Figure:
    """Return the four panels, from the snapshot or the row of fields.h5 nearest to `time`."""
    snapshots = snapshot_times(folder)
    # Of equal times the first is taken, and a snapshot has phi itself.
    times = np.concatenate([[at for _, _, at in snapshots], field_times_if_readable(folder)])
    if not len(times):
        raise NothingToPlotError(
            f"{folder} holds no profiles to plot; set output.snapshot_every or output.fields_every"
        )
    place = nearest_time(times, time)
    figure, panels = panel_grid(2)
    if place < len(snapshots):
        path, step, _ = snapshots[place]
        moments, profiles = moments_of_snapshot(path, step), read_profiles(path, step)
        x, potential, title = profiles.x, profiles.potential, r"Potential $\phi$"
        boltzmann = {name: n for name, n in profiles.densities.items() if name not in moments}
    else:
        moments, boltzmann = moments_of_fields(folder, place - len(snapshots)), {}
        x, potential = _potential_from_field(folder, place - len(snapshots))
        title = r"Potential $\phi$, less its mean"
    moments = {name: moments[name] for name in Zoom(species=species).select(moments)}
    for axes, quantity in zip(panels.flat, TITLES, strict=False):
        more = boltzmann if quantity == "density" and species is None else {}
        draw_moment(axes, quantity, moments, x_range, more)
    _draw_profiles(panels[1, 1], title, x, {"": potential}, x_range)
    set_heading(figure, f"{folder.resolve().name}: profiles at t = {times[place]:g}")
    return figure


def draw_moment(
    axes: Axes,
    quantity: str,
    moments: Mapping[str, Moments],
    x_range: Range | None,
    more: Mapping[str, Reals] | None = None,
) -> None:
    """Draw one of TITLES for each species, and `more` curves on the same points."""
    curves = {name: getattr(one, quantity) for name, one in moments.items()}
    x = next(iter(moments.values())).x
    _draw_profiles(axes, TITLES[quantity], x, {**curves, **(more or {})}, x_range)


def _draw_profiles(
    axes: Axes, title: str, x: Reals, curves: Mapping[str, Reals], x_range: Range | None
) -> None:
    shown = points_within(x, x_range, "x")
    values = np.concatenate([curve[shown] for curve in curves.values()])
    values = values[np.isfinite(values)]
    unit, label = drawable_unit(np.abs(values).max(initial=0))
    axes.set(title=title + label, xlabel="$x$")
    if not values.any():
        label_empty_panel(axes, "zero throughout" if values.size else "not known")
        return
    for place, (name, curve) in enumerate(curves.items()):
        style = species_style(place) if name else {"color": "0.2", "linewidth": 1.4}
        marker = "." if len(x[shown]) < 30 else ""
        axes.plot(x[shown], curve[shown] / unit, **style, marker=marker, label=species_label(name))
    axes.ticklabel_format(axis="y", scilimits=(-2, 3), useMathText=True)
    axes.margins(x=0)
    axes.grid(alpha=0.25)
    if all(curves):
        axes.legend(fontsize=9)


@np.errstate(all="ignore")
def _potential_from_field(folder: Path, row: int) -> tuple[Reals, Reals]:
    with opened(folder / "fields.h5") as file:
        x, field = file["x"][...], file["E"][row]
    potential = -scipy.integrate.cumulative_trapezoid(field, x, initial=0)
    return x, potential - potential.mean()
