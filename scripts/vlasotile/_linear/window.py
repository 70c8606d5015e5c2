"""Chooses the window of a fit: the first stretch in which a mode is a sum of steady waves."""

import numpy as np

from vlasotile._errors import NoFitError
from vlasotile._linear.dispersion import Complexes, Reals
from vlasotile._linear.wave import MIN_ROWS, Wave, fit_waves, leading_wave

#: Each window ends this many times later than the one before.
_GROWTH = 1.25
#: The parts of the time up to a window's end that are left to the transients.
_SKIPPED = (0.2, 0.5)
#: A longer window is preferred while the relative error of gamma stays below this.
_GOOD_ENOUGH = 2e-4


def fit_linear_stage(time: Reals, harmonic: Complexes) -> list[Wave]:
    """Return the waves of the longest window that determines gamma about as well as any does.

    Windows are tried from the start, until twice the time at which the last good one ended. So a
    saturated wave, however steady, is not taken for the linear one.
    """
    found: list[tuple[int, list[Wave]]] = []
    for end in _window_ends(len(time)):
        if found and end > 2 * found[-1][0] and _doubt(found[-1][1]) < 0.1:
            break
        fits = [_fit(time, harmonic, slice(int(skipped * end), end)) for skipped in _SKIPPED]
        fits = [waves for waves in fits if waves]
        if fits:
            found.append((end, min(fits, key=lambda waves: max(_doubt(waves), _GOOD_ENOUGH))))
    if not found:
        fit_waves(time, harmonic)  # Raises if the whole history has a fault of its own.
        raise NoFitError("no window shows steady waves; give one")
    fits = [waves for _, waves in found]
    fits = [waves for waves in fits if _is_linear_to_the_end(time, harmonic, waves)] or fits
    limit = max(3 * min(map(_doubt, fits)), _GOOD_ENOUGH)
    return [waves for waves in fits if _doubt(waves) <= limit][-1]


def _is_linear_to_the_end(time: Reals, harmonic: Complexes, waves: list[Wave]) -> bool:
    """False if the window is too short for a slow wave, or reaches into saturation.

    Saturation begins as a term with three times the leading rate.
    """
    leading = leading_wave(waves)
    start, end = leading.window
    rows = (time >= end - (end - start) / 5) & (time <= end)
    linear = [wave for wave in waves if not (leading.grows and wave.gamma > 2 * leading.gamma)]
    misfit = harmonic[rows] - sum(wave.at(time[rows]) for wave in linear)
    return bool(np.abs(misfit).max() < 0.03 * np.abs(harmonic[rows]).max())


def _window_ends(rows: int) -> list[int]:
    ends = [rows]
    while ends[-1] / _GROWTH >= 4 * MIN_ROWS:
        ends.append(int(ends[-1] / _GROWTH))
    return ends[::-1]


def _fit(time: Reals, harmonic: Complexes, rows: slice) -> list[Wave]:
    try:
        return fit_waves(time[rows], harmonic[rows])
    except NoFitError:
        return []


def _doubt(waves: list[Wave]) -> float:
    """The error of the leading gamma, over that gamma or the least that the window can show."""
    wave = leading_wave(waves)
    return wave.gamma_error / max(abs(wave.gamma), 0.1 / float(np.ptp(wave.window)))
