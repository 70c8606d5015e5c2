"""The mean of f over x at several times, which shows plateaus, heating and tails."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vlasotile._arrays import Reals
from vlasotile._errors import NothingToPlotError
from vlasotile._figures.layout import (
    colours_over_time,
    drawable_unit,
    evenly_chosen,
    panel_grid,
    set_heading,
    set_log_scale,
)
from vlasotile._read.moments import (
    Moments,
    field_times_if_readable,
    moments_of_fields,
    moments_of_snapshot,
)
from vlasotile._read.snapshots import snapshot_times
from vlasotile._read.zoom import Range, Zoom, is_within, points_within

_MOST_CURVES = 6
_LOG_DECADES = 9


def mean_f_figure(
    folder: Path,
    *,
    v_range: Range | None = None,
    t_range: Range | None = None,
    species: str | None = None,
) -> Figure:
    """Return a row for each species: a log scale, and a linear one where f has changed most."""
    history = _read_history(folder, t_range)
    last = history[max(history)]
    names = Zoom(species=species).select(last)
    names = [name for name in names if is_within(last[name].v, v_range).any()] or names
    figure, panels = panel_grid(len(names))
    for (left, right), name in zip(panels, names, strict=True):
        curves = {time: moments[name] for time, moments in history.items()}
        _draw_curves(left, name, curves, v_range)
        set_log_scale(left, _LOG_DECADES)
        detail = v_range or most_changed_range(list(curves.values()))
        _draw_curves(right, name, curves, detail)
        right.ticklabel_format(axis="y", scilimits=(-2, 3), useMathText=True)
        top = max(top_beside_the_bulk(np.asarray(line.get_ydata())) for line in right.lines)
        if detail and top < right.get_ylim()[1]:
            right.set_ylim(-0.03 * top, top)
        right.legend(fontsize=9)
        if detail and not v_range:
            left.axvspan(*detail, color="0.92", zorder=0)
    set_heading(figure, f"{folder.resolve().name}: the mean of f over x")
    return figure


@np.errstate(all="ignore")
def most_changed_range(history: Sequence[Moments]) -> Range | None:
    """Return the velocities around the largest change from the first mean f to the last, if any.

    The change is that of the square root of f, which lets a resonance in the tail count.
    """
    v = history[-1].v
    before = np.sqrt(np.interp(v, history[0].v, history[0].mean_f).clip(0))
    after = np.sqrt(history[-1].mean_f.clip(0))
    change = np.nan_to_num(np.abs(after - before), posinf=0)
    # Beside the ends of v, f changes by what leaves the grid.
    edge = max(6, len(v) // 25)
    change[:edge] = change[-edge:] = 0
    if len(v) < 16 or not change.max() > 1e-9 * after.max():
        return None
    marked = np.flatnonzero(change > 0.25 * change.max())
    # Of the two resonances of a standing wave, take that at v > 0.
    low = high = np.flatnonzero(change > 0.99 * change.max())[-1]
    # A plateau has a dip on one side and a rise on the other, so bridge gaps of the lobes' size.
    for index in sorted(marked, key=lambda index: abs(index - low)):
        if max(low - index, index - high) <= 2 * (high - low) + 2:
            low, high = min(low, index), max(high, index)
    margin = max(0.2 * (high - low), 6) * (v[1] - v[0])
    return float(max(v[low] - margin, v[0])), float(min(v[high] + margin, v[-1]))


def top_beside_the_bulk(mean_f: Reals) -> float:
    """Return the upper end for the scale of a zoom in v; infinite if it should show all values.

    In a zoom on a tail, the flank of the bulk at one edge would dwarf the rest.
    """
    peak = int(np.argmax(mean_f))
    if 0 < peak < len(mean_f) - 1 or not 0 < mean_f[peak] < np.inf:
        return np.inf
    return float(max(3 * np.median(mean_f), 1e-3 * mean_f[peak]))


def _read_history(folder: Path, t_range: Range | None) -> dict[float, dict[str, Moments]]:
    """Read from fields.h5 or from the snapshots, whichever has more times in the range."""
    of_fields, snapshots = field_times_if_readable(folder), snapshot_times(folder)
    of_snapshots = np.array([time for _, _, time in snapshots])
    counts = [(is_within(each, t_range).sum(), len(each)) for each in (of_fields, of_snapshots)]
    times = of_fields if counts[0] >= counts[1] else of_snapshots
    if not len(times):
        raise NothingToPlotError(
            f"{folder} holds no f to plot; set output.fields_every or output.snapshot_every"
        )
    rows = np.arange(len(times))[points_within(times, t_range, "f at t")]
    return {
        float(times[row]): moments_of_fields(folder, row)
        if times is of_fields
        else moments_of_snapshot(*snapshots[row][:2])
        for row in rows[evenly_chosen(len(rows), _MOST_CURVES)].tolist()
    }


def _draw_curves(axes: Axes, name: str, curves: dict[float, Moments], limits: Range | None) -> None:
    unit, label = drawable_unit(max(np.abs(moments.mean_f).max() for moments in curves.values()))
    for (time, moments), colour in zip(curves.items(), colours_over_time(len(curves)), strict=True):
        shown = points_within(moments.v, limits, "v")
        values = moments.mean_f[shown] / unit
        axes.plot(moments.v[shown], values, color=colour, linewidth=1.3, label=f"$t$ = {time:g}")
    axes.set(title=rf"{name}: $\langle f \rangle_x${label}", xlabel="$v$")
    axes.margins(x=0)
    axes.grid(alpha=0.25)
