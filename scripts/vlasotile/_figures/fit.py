"""A mode's history with its fit and its theory."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vlasotile._figures.layout import new_figure, set_heading, set_log_scale
from vlasotile._linear.analysis import Analysis, analyse
from vlasotile._linear.wave import Wave


def fit_figure(
    folder: Path, *, start: float | None = None, end: float | None = None, mode: int = 1
) -> Figure:
    return draw_fit(analyse(folder, (start, end), mode), folder)


def draw_fit(result: Analysis, folder: Path) -> Figure:
    """Without a fit it shows the history, from which to choose a window."""
    figure = new_figure(8, 6)
    upper, lower = figure.subplots(2, sharex=True, height_ratios=[2, 1])
    upper.plot(result.time, np.abs(result.harmonic), color="0.3", linewidth=1, label="the run")
    set_log_scale(upper)
    lower.plot(result.time, np.angle(result.harmonic), ".", color="0.3", markersize=2)
    for axes in (upper, lower):
        axes.axvspan(*np.clip(result.window, result.time[0], result.time[-1]), color="0.92")
    if result.wave:
        _draw_waves(upper, result, result.wave)
    upper.set_ylabel(f"amplitude of mode {result.mode} of $E$")
    lower.set(xlabel="$t$", ylabel="phase", ylim=(-3.4, 3.4))
    outcome = f"a {result.wave.kind} wave" if result.wave else "no fit"
    set_heading(figure, f"{folder.resolve().name}: {outcome} at k = {result.k:.6g}")
    return figure


def _draw_waves(axes: Axes, result: Analysis, leading: Wave) -> None:
    """Draw the sum of all waves, and both rates through the middle of the leading one."""
    time = result.time[result.inside]
    total = np.abs(np.sum([wave.at(time) for wave in result.waves], axis=0))
    if len(result.waves) > 1:
        label = f"sum of {len(result.waves)} waves"
        axes.plot(time, total, color="C2", linewidth=3, alpha=0.4, zorder=1, label=label)
    ends = np.array(leading.window)
    # The peaks of a standing wave are as high as both its halves together.
    heights = np.abs(leading.at(ends)) * (2 if leading.kind == "standing" else 1)
    lines = [("fit", leading.value, "C0-")]
    if result.root:
        lines.append(("theory", result.root.value, "C1--"))
    for name, value, style in lines:
        logarithm = np.log(heights).mean() + value.imag * (ends - ends.mean())
        label = rf"{name}: $\omega$ = {value.real:.6g}, $\gamma$ = {value.imag:.6g}"
        axes.plot(ends, np.exp(np.clip(logarithm, -700, 700)), style, linewidth=2, label=label)
    axes.legend()
