"""The pictures of a study. Oversubscribed rows are left out of all of them."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from vlasotile._figures.gantt import COLOURS, IDLE_COLOUR
from vlasotile._read.summary import SHARES
from vlasotile._scaling.analysis import Row, curves_of, weak_fit
from vlasotile._scaling.folder import HEAT_MAP, SCALING_PLOT, SHARES_PLOT, TIMES_PLOT
from vlasotile._scaling.study import Study
from vlasotile._wording import counted

Curves = dict[str, list[Row]]

#: As in the heat map of Richard et al.
_WORST_RATIO_SHOWN = 2
_MARKERS = "osD^v<>"
_LINES = ("-", "--", "-.")
_TAB20 = colormaps["tab20"]
#: A variant has the same colour in every plot. Those of the paper's section 6.2 have strong ones.
VARIANT_COLOURS = {
    name: _TAB20(place)
    for name, place in {
        "persistent": 4,
        "blocking-forloop": 10,
        "forloop-init": 18,
        "forloop-last": 0,
        "task-init": 2,
        "task-interleaved": 3,
        "task-taskloop": 7,
        "task-ordered": 13,
        "task-funneled": 12,
        "task-last": 6,
        "task-sentinel": 8,
        "task-chunked": 9,
        "subteam": 1,
        "bsp": 11,
        "enclave-native": 16,
        "enclave-hold-back": 17,
        "enclave-backfill": 5,
        "task-detach": 19,
    }.items()
}
#: As the activities have in a Gantt chart.
_SHARE_COLOURS = {
    "compute": COLOURS["advect"],
    "halo_wait": COLOURS["wait_receives"],
    "reduction": COLOURS["reduce"],
    "field_solve": COLOURS["solve_field"],
    "submission": COLOURS["submit"],
    "imbalance": COLOURS["second_traversal"],
    "other": IDLE_COLOUR,
}
#: More bars than this would not be read.
_MOST_BARS = 200
_TIME_LABEL = "seconds: median and range"


def figures_of(study: Study, rows: list[Row]) -> dict[str, Figure]:
    """Return the pictures that suit the study's axes, by file name without its suffix."""
    curves = curves_of(study, rows)
    drawn = [row for curve in curves.values() for row in curve]
    cores = sorted({row.point.layout.cores for row in drawn})
    figures = {}
    # Labels hold the user's text, in which a dollar sign starts no formula.
    with rc_context({"text.parse_math": False}):
        if len(cores) == 1:
            figures[TIMES_PLOT] = _times(curves, cores[0])
        if len(cores) > 1:
            figures[SCALING_PLOT] = _scaling(curves, cores, study.is_weak)
        if len(cores) > 1 and len(curves) > 1:
            figures[HEAT_MAP] = _heat_map(curves, cores)
        if 0 < sum(bool(row.values("compute_share")) for row in drawn) <= _MOST_BARS:
            figures[SHARES_PLOT] = _shares(curves, cores)
        kinds = " and ".join(sorted({row.kind for row in drawn}))
        for figure in figures.values():
            figure.suptitle(f"{study.name} on {study.machine.name}: {kinds}", fontweight="bold")
    return figures


def _ranges(rows: Sequence[Row]) -> list[list[float]]:
    return [
        [row.seconds - min(row.times) for row in rows],
        [max(row.times) - row.seconds for row in rows],
    ]


def _styles(curves: Curves) -> dict[str, dict[str, Any]]:
    """Curves of one variant differ in marker and line. If all have the same, in colour too."""
    variants = {label: str(curve[0].values("variant")[0]) for label, curve in curves.items()}
    is_one_variant = len(set(variants.values())) == 1 and len(curves) > 1
    styles, seen = {}, Counter[str]()
    for label, variant in variants.items():
        place = seen[variant]
        seen[variant] += 1
        styles[label] = {
            "color": f"C{place}" if is_one_variant else VARIANT_COLOURS.get(variant, "black"),
            "marker": _MARKERS[place % len(_MARKERS)],
            "linestyle": _LINES[0 if is_one_variant else place % len(_LINES)],
        }
    return styles


def _figure_for_rows(labels: Collection[str], width: float) -> Figure:
    size = (width + 0.08 * max(map(len, labels)), 1.6 + 0.34 * len(labels))
    return Figure(figsize=size, layout="constrained")


def _times(curves: Curves, cores: int) -> Figure:
    figure = _figure_for_rows(curves, 6)
    axes = figure.subplots()
    rows = [curve[0] for curve in curves.values()]
    colours = [style["color"] for style in _styles(curves).values()]
    seconds = [row.seconds for row in rows]
    axes.barh(list(curves), seconds, xerr=_ranges(rows), capsize=3, color=colours)
    axes.invert_yaxis()
    axes.set_xlabel(f"{_TIME_LABEL}, on {counted(cores, 'core')}")
    return figure


def _shares(curves: Curves, cores: list[int]) -> Figure:
    rows = {
        label + (f", {row.point.layout.cores} cores" if len(cores) > 1 else ""): row
        for label, curve in curves.items()
        for row in curve
        if row.values("compute_share")
    }
    figure = _figure_for_rows(rows, 8)
    axes = figure.subplots()
    left = np.zeros(len(rows))
    for name in SHARES:
        widths = [100 * (row.mean(f"{name}_share") or 0) for row in rows.values()]
        label = name.replace("_", " ")
        axes.barh(list(rows), widths, left=left, color=_SHARE_COLOURS[name], label=label)
        left += widths
    axes.set(xlabel="share of the loop, %", xlim=(0, 100), ylim=(len(rows) - 0.5, -0.5))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def _scaling(curves: Curves, cores: list[int], is_weak: bool) -> Figure:
    figure = Figure(figsize=(10 + 0.08 * max(map(len, curves)), max(4.5, 0.25 * len(curves))))
    figure.set_layout_engine("constrained")
    times, efficiencies = figure.subplots(1, 2)
    for (label, curve), style in zip(curves.items(), _styles(curves).values(), strict=True):
        x = [row.point.layout.cores for row in curve]
        times.errorbar(x, [row.seconds for row in curve], _ranges(curve), capsize=3, **style)
        efficiencies.plot(x, [100 * (row.efficiency or 0) for row in curve], label=label, **style)
        if is_weak and (fit := weak_fit(curve)):
            along = np.geomspace(x[0], x[-1])
            times.plot(along, fit.constant + fit.per_core * along, ":", color=style["color"])
    # From the best time on the fewest cores.
    best = min(of[0].seconds for of in curves.values() if of[0].point.layout.cores == cores[0])
    ideal = [best if is_weak else best * cores[0] / count for count in cores]
    times.plot(cores, ideal, color="gray", linewidth=1, label="ideal")
    for axes in (times, efficiencies):
        axes.set_xscale("log")
        axes.set_xticks(cores, list(map(str, cores)))
        axes.set_xticks([], minor=True)
        axes.set_xlabel("cores")
        axes.grid(alpha=0.3)
    if is_weak:
        times.set(ylabel=f"{_TIME_LABEL}; dotted, a + b cores", ylim=(0, None))
    else:
        _label_logarithmic_times(times)
    efficiencies.axhline(100, color="gray", linewidth=1, label="ideal")
    efficiencies.set(ylabel="efficiency, %", ylim=(0, 1.05 * efficiencies.get_ylim()[1]))
    efficiencies.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def _label_logarithmic_times(axes: Axes) -> None:
    axes.set(ylabel=_TIME_LABEL, yscale="log")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5, 7)))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())


def _heat_map(curves: Curves, cores: list[int]) -> Figure:
    figure = _figure_for_rows(curves, 4 + 0.5 * len(cores))
    axes = figure.subplots()
    ratios = np.full((len(curves), len(cores)), np.nan)
    for y, curve in enumerate(curves.values()):
        for row in curve:
            x = cores.index(row.point.layout.cores)
            ratios[y, x] = row.over_best
            color = "white" if ratios[y, x] > 0.8 * _WORST_RATIO_SHOWN else "black"
            axes.text(x, y, f"{ratios[y, x]:.2f}", ha="center", va="center", color=color)
    image = axes.imshow(ratios, cmap="YlOrRd", vmin=1, vmax=_WORST_RATIO_SHOWN, aspect="auto")
    axes.set_xticks(range(len(cores)), list(map(str, cores)))
    axes.set_yticks(range(len(curves)), list(curves))
    axes.set_xlabel("cores")
    figure.colorbar(image, extend="max", label="time / best")
    return figure
