"""The picture that a scan ends in."""

import math
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vlasotile._arrays import Complexes, Reals
from vlasotile._errors import ResultsError
from vlasotile._figures.layout import (
    colours_over_time,
    evenly_chosen,
    label_empty_panel,
    new_figure,
    set_log_scale,
)
from vlasotile._linear.branches import MISSING, follow_branches
from vlasotile._linear.dispersion import Dispersion
from vlasotile._read.diagnostics import require_diagnostics
from vlasotile._scan.table import Point
from vlasotile._scan.values import Sweep, Values, number_in

_POINTS_ON_A_CURVE = 120
_MOST_HISTORIES = 12


def rates_figure(sweep: Sweep, points: list[Point]) -> Figure:
    """Return gamma and omega against the first key that is a number, with a colour for the rest."""
    keys = list(sweep.axes)
    numeric = [key for key, texts in sweep.axes.items() if None not in map(number_in, texts)]
    along = keys.index((numeric or keys)[0])
    series: dict[Values, list[Point]] = {}
    for point in points:
        series.setdefault(point.values[:along] + point.values[along + 1 :], []).append(point)

    figure = new_figure(8, 3.2 + 0.2 * math.ceil((len(series) - 1) / 2))
    panels = figure.subplots(1, 2)
    for number, (others, members) in enumerate(series.items()):
        texts = [point.values[along] for point in members]
        places = np.array(
            [*map(float, texts)] if numeric else [*map(sweep.axes[keys[0]].index, texts)]
        )
        names = keys[:along] + keys[along + 1 :]
        label = _plain(" ".join(f"{key}={value}" for key, value in zip(names, others, strict=True)))
        colours = (f"C{number}", f"C{number}") if others else ("C0", "C1")
        _draw_series(panels, places, members, label, colours, joined=bool(numeric))
    for axes, label in zip(panels, (r"rate $\gamma$", r"frequency $\omega$"), strict=True):
        axes.set(xlabel=keys[along].removeprefix("constants."), ylabel=label)
        axes.grid(alpha=0.3)
        if not numeric:
            axes.set_xticks(range(len(sweep.axes[keys[0]])), [*map(_plain, sweep.axes[keys[0]])])
    # Each label once, whichever series has it.
    entries = dict(zip(*panels[0].get_legend_handles_labels()[::-1], strict=True))
    if len(series) == 1:
        panels[0].legend(entries.values(), entries.keys())
    else:
        place = {"loc": "upper left", "bbox_to_anchor": (0, -0.22)}
        panels[0].legend(entries.values(), entries.keys(), **place, frameon=False, fontsize=9)
    return figure


def _draw_series(
    panels: list[Axes],
    places: Reals,
    points: list[Point],
    label: str,
    colours: tuple[str, str],
    *,
    joined: bool,
) -> None:
    fits, theories = (np.array([getattr(p, name) for p in points]) for name in ("fit", "theory"))
    errors = np.array([point.gamma_error for point in points])
    abscissae, curve = theory_curve(places, points) if joined else (places, theories)
    for axes, part in zip(panels, (np.imag, np.real), strict=True):
        axes.plot(
            abscissae, part(curve), "-" if joined else ".", color=colours[1], label="linear theory"
        )
        axes.plot(places, part(theories), ".", color=colours[1])
        circles: dict[str, Any] = {"fillstyle": "none", "markersize": 8, "color": colours[0]}
        axes.errorbar(places, part(fits), errors, fmt="o", label=label or "fit", **circles)
        for place in places[np.isnan(fits)]:
            axes.axvline(place, color="C3", linestyle=":", label="failed")


def theory_curve(values: Reals, points: list[Point]) -> tuple[Reals, Complexes]:
    """Return the runs' roots by value; if only k changes, also the roots between them.

    Between two runs the curve is the branch of the less damped one. It has a gap where that branch
    does not lead to the other's root.
    """
    order = np.argsort(values)
    values, points = values[order], [points[index] for index in order]
    roots = np.array([point.theory for point in points], dtype=np.complex128)
    known = np.isfinite(roots)
    shared = _shared_dispersion(
        values[known], [p for p, has in zip(points, known, strict=True) if has]
    )
    if shared is None:
        return values, roots
    dispersion, k_per_value = shared
    values, roots = values[known], roots[known]
    dense = np.union1d(values, np.linspace(values[0], values[-1], _POINTS_ON_A_CURVE))
    branches = follow_branches(dispersion, k_per_value * dense)
    if branches.size == 0:
        return values, roots
    rows = np.searchsorted(dense, values)
    columns = np.nan_to_num(np.abs(branches[rows] - roots[:, None]), nan=np.inf).argmin(axis=1)
    abscissae, curve = [], []
    for left, right in pairwise(range(len(rows))):
        column = columns[left if roots[left].imag >= roots[right].imag else right]
        abscissae += [*dense[rows[left] : rows[right] + 1], math.nan]
        curve += [*branches[rows[left] : rows[right] + 1, column], MISSING]
    return np.array(abscissae), np.array(curve)


def _shared_dispersion(values: Reals, points: list[Point]) -> tuple[Dispersion, float] | None:
    """Return the runs' one dispersion relation, and k over the key, if both are constant."""
    analyses = [point.analysis for point in points if point.analysis]
    relations = [analysis.dispersion for analysis in analyses if analysis.dispersion]
    if len(relations) < 2 or values.min() <= 0:
        return None
    ratios = np.array([analysis.k for analysis in analyses]) / values
    if np.allclose(ratios, ratios[0], 1e-9, 0) and all(map(relations[0].is_same_as, relations)):
        return relations[0], float(ratios[0])
    return None


def histories_figure(folder: Path, sweep: Sweep, points: list[Point]) -> Figure:
    """Return the field energy of each run, or of some that are evenly chosen."""
    figure = new_figure(9, 4)
    axes = figure.subplots()
    chosen = [points[index] for index in evenly_chosen(len(points), _MOST_HISTORIES)]
    for point, colour in zip(chosen, colours_over_time(len(chosen)), strict=True):
        try:
            columns = require_diagnostics(folder / sweep.folder_name(point.values))
        except ResultsError:
            continue
        label = _plain(sweep.label(point.values).replace("constants.", ""))
        axes.plot(columns["time"], columns["field_energy"], color=colour, lw=1.2, label=label)
    some = f" of {len(chosen)} of the {len(points)} runs" * (len(chosen) < len(points))
    axes.set(title=f"Field energy{some}", xlabel="$t$")
    if not axes.lines:
        label_empty_panel(axes, "no run has diagnostics")
        return figure
    set_log_scale(axes)
    axes.grid(alpha=0.25)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
    return figure


def _plain(text: str) -> str:
    """Return a user's text, short enough for a legend, with its dollar signs escaped."""
    return (text if len(text) <= 60 else text[:57] + "...").replace("$", r"\$")
