"""Draws a mode's history with its fit and its theory."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vlasotile._figures.layout import save_picture, set_heading
from vlasotile._linear.analysis import Analysis


def write_fit(result: Analysis, folder: Path) -> Path:
    """Write fit.png. Without a fit it shows the history, from which to choose a window."""
    figure = Figure(figsize=(8, 6), layout="constrained")
    upper, lower = figure.subplots(2, sharex=True, height_ratios=[2, 1])
    amplitude = np.abs(result.harmonic)
    upper.plot(result.time, amplitude, color="0.3", linewidth=1)
    if np.any(amplitude > 0):
        upper.set_yscale("log", nonpositive="mask")
    lower.plot(result.time, np.angle(result.harmonic), ".", color="0.3", markersize=2)
    for axes in (upper, lower):
        axes.axvspan(*np.clip(result.window, result.time[0], result.time[-1]), color="0.92")
    _draw_lines(upper, result)
    upper.set_ylabel(f"amplitude of mode {result.mode} of E")
    lower.set(xlabel="t", ylabel="phase", ylim=(-3.4, 3.4))
    outcome = f"a {result.wave.kind} wave" if result.wave else "no fit"
    set_heading(figure, f"{folder.resolve().name}: {outcome} at k = {result.k:.6g}")
    return save_picture(figure, folder / "fit.png")


def _draw_lines(axes: Axes, result: Analysis) -> None:
    """Draw both rates through the centre of the fitted points."""
    wave = result.wave
    if wave is None:
        return
    if wave.kind == "standing":
        axes.plot(wave.times, wave.amplitudes, "o", color="C0", markersize=5)
    lines = [("fit", wave.value, "C0-")]
    if result.root:
        lines.append(("theory", result.root.value, "C1--"))
    ends = wave.times[[0, -1]]
    for name, value, style in lines:
        logarithm = np.log(wave.amplitudes).mean() + value.imag * (ends - wave.times.mean())
        label = rf"{name}: $\omega$ = {value.real:.6g}, $\gamma$ = {value.imag:.6g}"
        axes.plot(ends, np.exp(logarithm), style, linewidth=2, label=label)
    axes.legend()
