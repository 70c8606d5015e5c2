"""The harmonics of E together: each against time, and all against k."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vlasotile._arrays import Reals
from vlasotile._errors import NothingToPlotError
from vlasotile._figures.histories import draw_on_log_scale, rows_within
from vlasotile._figures.layout import (
    colours_over_time,
    evenly_chosen,
    label_empty_panel,
    panel_grid,
    set_heading,
    set_log_scale,
)
from vlasotile._read.diagnostics import require_diagnostics
from vlasotile._read.snapshots import Profiles, read_profiles, snapshot_times
from vlasotile._read.zoom import Range, is_within

_MOST_MODES = 8
_MOST_SPECTRA = 5
_HISTORY_DECADES, _SPECTRUM_DECADES = 12, 8


def modes_figure(folder: Path, *, t_range: Range | None = None) -> Figure:
    """Return the histories of the strongest modes, beside the spectra of the snapshots."""
    columns = rows_within(require_diagnostics(folder), t_range)
    modes = {
        int(name[5:]): values
        for name, values in columns.items()
        if name.startswith("mode_") and name[5:].isdecimal()
    }
    if not modes:
        raise NothingToPlotError(f"{folder} records no mode; set output.modes")
    peaks = {mode: np.nan_to_num(values).max() for mode, values in modes.items()}
    strongest = sorted(sorted(modes, key=lambda mode: -peaks[mode])[:_MOST_MODES])
    snapshots = [each for each in snapshot_times(folder) if is_within(np.array(each[2]), t_range)]

    figure, ((left, *right),) = panel_grid(1, 2 if snapshots else 1)
    some = f": the strongest {len(strongest)} of {len(modes)}" * (len(strongest) < len(modes))
    left.set(title=f"Modes of $E${some}", ylabel="amplitude")
    draw_on_log_scale(left, columns["time"], {f"mode {mode}": modes[mode] for mode in strongest})
    if left.lines:
        set_log_scale(left, _HISTORY_DECADES)
        left.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=4, frameon=False)
    if snapshots:
        chosen = [snapshots[at] for at in evenly_chosen(len(snapshots), _MOST_SPECTRA)]
        _draw_spectra(right[0], {time: read_profiles(path, step) for path, step, time in chosen})
    set_heading(figure, f"{folder.resolve().name}: the harmonics of the field")
    return figure


def _draw_spectra(axes: Axes, profiles: dict[float, Profiles]) -> None:
    axes.set(title="Spectrum of $E$", xlabel="$k$", ylabel="amplitude")
    spectra = {time: _spectrum(each) for time, each in profiles.items()}
    top = max(amplitude.max(initial=0) for _, amplitude in spectra.values())
    if top == 0:
        label_empty_panel(axes, "zero throughout")
        return
    faintest = top / 10**_SPECTRUM_DECADES
    end = 1.3 * max(k[amplitude > faintest].max(initial=0) for k, amplitude in spectra.values())
    colours = colours_over_time(len(spectra))
    for (time, (k, amplitude)), colour in zip(spectra.items(), colours, strict=True):
        shown = k <= max(end, k[:4].max(initial=0))
        style = ".-" if shown.sum() < 80 else "-"
        axes.plot(k[shown], amplitude[shown], style, color=colour, lw=1, label=f"$t$ = {time:g}")
    set_log_scale(axes, _SPECTRUM_DECADES)
    axes.grid(alpha=0.25)
    axes.legend(fontsize=9)


@np.errstate(all="ignore")
def _spectrum(profiles: Profiles) -> tuple[Reals, Reals]:
    """Return k and the amplitude of modes 1, 2, ...; between walls, those of the sine series."""
    field = np.concatenate([profiles.field, -profiles.field[::-1] if profiles.walls else []])
    modes = np.arange(1, (len(field) + 1) // 2)
    spacing = profiles.x[1] - profiles.x[0] if len(profiles.x) > 1 else 1
    amplitude = 2 * np.abs(np.fft.rfft(field, norm="forward"))[modes]
    return 2 * np.pi * modes / (len(field) * spacing), np.nan_to_num(amplitude, posinf=0)
