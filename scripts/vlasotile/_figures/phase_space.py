"""Panels that show a distribution function over x and v, and the picture that has only those."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize, SymLogNorm
from matplotlib.figure import Figure
from numpy.typing import NDArray

from vlasotile._figures.layout import MAX_POINTS_PER_AXIS, drawable_unit, panel_grid, set_heading
from vlasotile._figures.mean_f import most_changed_range, top_beside_the_bulk
from vlasotile._read.moments import moments_of_snapshot
from vlasotile._read.snapshots import read_snapshot, require_snapshot, snapshot_times
from vlasotile._read.zoom import Distribution, Range, Zoom

#: How far below its peak a log scale of f ends, and one of a difference.
LOG_DECADES, SIGNED_LOG_DECADES = 7, 5
_CONTOURS = 14


def phase_space_figure(
    folder: Path,
    *,
    log: bool = False,
    x_range: Range | None = None,
    v_range: Range | None = None,
    time: float | None = None,
    species: str | None = None,
) -> Figure:
    """Return a row for each species: f, and without `v_range` a zoom on its largest change."""
    zoom = Zoom(x_range, v_range, species)
    snapshot = require_snapshot(folder, MAX_POINTS_PER_AXIS, zoom, time)
    figure, panels = panel_grid(len(snapshot.distributions), 1 if v_range else 2)
    if v_range:
        details = snapshot.distributions
    else:
        paths = {step: path for path, step, _ in snapshot_times(folder)}
        before, after = (moments_of_snapshot(paths[at], at) for at in (min(paths), snapshot.step))
        details = []
        for axes, whole in zip(panels[:, 0], snapshot.distributions, strict=True):
            draw_distribution(axes, whole, log=log)
            name = whole.species
            closer = Zoom(x_range, most_changed_range([before[name], after[name]]), name)
            details += read_snapshot(
                paths[snapshot.step], snapshot.step, MAX_POINTS_PER_AXIS, closer
            ).distributions
            if closer.v_range:
                for edge in details[-1].v_range:
                    axes.axhline(edge, color="white", linewidth=0.8, linestyle=":")
    for axes, detail in zip(panels[:, -1], details, strict=True):
        _draw_contours(axes, detail, draw_distribution(axes, detail, log=log, is_zoom_in_v=True))
    set_heading(figure, f"{folder.resolve().name}: {snapshot.when}")
    return figure


def draw_phase_space(
    panels: NDArray[Any], distributions: Sequence[Distribution], *, log: bool, is_zoom_in_v: bool
) -> None:
    """Draw each species into a row of two panels: f, and f less its mean over x."""
    for (left, right), distribution in zip(panels, distributions, strict=False):
        draw_distribution(left, distribution, log=log, is_zoom_in_v=is_zoom_in_v)
        draw_signed(right, perturbation(distribution), r"$f - \langle f \rangle_x$", log=log)


def draw_distribution(
    axes: Axes, distribution: Distribution, *, log: bool, is_zoom_in_v: bool = False
) -> Normalize:
    """Draw f, and return its colour scale."""
    distribution, unit = _in_drawable_units(distribution)
    top = peak = largest_magnitude(distribution.f)
    if is_zoom_in_v and not log:
        top = min(peak, top_beside_the_bulk(distribution.mean))
    least = float(distribution.f[np.isfinite(distribution.f)].min(initial=top))
    # No scale goes below zero, so that interpolation's undershoots do not tint the vacuum.
    least = 0 if not (is_zoom_in_v or log) or least >= top else max(least, 0)
    scale = LogNorm(max(least, top / 10**LOG_DECADES), top) if log else Normalize(least, top)
    _draw_image(axes, distribution, f"$f${unit}", "magma", scale, is_clipped=top < peak)
    return scale


def draw_signed(axes: Axes, difference: Distribution, formula: str, *, log: bool = False) -> None:
    """Draw a difference on a scale that is white at zero."""
    difference, unit = _in_drawable_units(difference)
    limit = largest_magnitude(difference.f)
    scale = Normalize(-limit, limit)
    if log:
        linear_below = 10 ** (np.ceil(np.log10(limit)) - SIGNED_LOG_DECADES)
        scale = SymLogNorm(linear_below, vmin=-limit, vmax=limit)
    _draw_image(axes, difference, formula + unit, "RdBu_r", scale)


def perturbation(distribution: Distribution) -> Distribution:
    """Return f less its mean over x, which shows a wave too weak to see in f itself."""
    with np.errstate(invalid="ignore", over="ignore"):
        return replace(distribution, f=distribution.f - distribution.mean[:, np.newaxis])


def largest_magnitude(values: NDArray[np.float64], otherwise: float = 1.0) -> float:
    """Return the end for a colour scale; `otherwise` if all values are zero or not finite."""
    return float(np.abs(values[np.isfinite(values)]).max(initial=0)) or otherwise


def add_colour_bar(axes: Axes, image: ScalarMappable, *, is_clipped: bool = False) -> None:
    """Show the image's scale to the right of its panel."""
    place = axes.inset_axes((1.02, 0, 0.035, 1))
    colour_bar = axes.figure.colorbar(image, cax=place, extend="max" if is_clipped else "neither")
    if not isinstance(image.norm, LogNorm | SymLogNorm):
        colour_bar.ax.ticklabel_format(axis="y", scilimits=(-2, 3), useMathText=True)
        colour_bar.ax.yaxis.set_offset_position("left")


def _in_drawable_units(distribution: Distribution) -> tuple[Distribution, str]:
    unit, label = drawable_unit(largest_magnitude(distribution.f))
    return replace(distribution, f=distribution.f / unit, mean=distribution.mean / unit), label


def _draw_image(
    axes: Axes,
    distribution: Distribution,
    formula: str,
    colours: str,
    scale: Normalize,
    *,
    is_clipped: bool = False,
) -> None:
    palette = colormaps[colours]
    if isinstance(scale, LogNorm):
        palette = palette.with_extremes(bad=palette(0))  # Where f is not above 0.
    image = axes.imshow(
        distribution.f,
        cmap=palette,
        norm=scale,
        origin="lower",
        aspect="auto",
        extent=(*distribution.x_range, *distribution.v_range),
    )
    axes.set(title=f"{distribution.species}: {formula}", xlabel="$x$", ylabel="$v$")
    add_colour_bar(axes, image, is_clipped=is_clipped)


def _draw_contours(axes: Axes, distribution: Distribution, scale: Normalize) -> None:
    """f is constant along orbits, so its contours outline an island of trapped particles."""
    f = _in_drawable_units(distribution)[0].f
    levels = np.unique(scale.inverse(np.linspace(0, 1, _CONTOURS + 2)[1:-1]))
    if min(f.shape) > 1 and np.isfinite(f).all() and f.min() < levels[0] < f.max():
        extent = (*distribution.x_range, *distribution.v_range)
        style: dict[str, Any] = {"colors": "white", "linewidths": 0.4, "alpha": 0.6}
        axes.contour(f, levels, origin="lower", extent=extent, **style)
