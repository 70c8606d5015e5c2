"""Chooses the window of a fit: the first stretch in which a mode is a sum of steady waves."""

import numpy as np

from vlasotile._arrays import Complexes, Reals
from vlasotile._errors import NoFitError
from vlasotile._linear.wave import MIN_ROWS, Wave, fit_waves, leading_wave

#: Each window ends this many times later than the one before.
_GROWTH = 1.25
#: The parts of the time up to a window's end that are left to the transients.
_SKIPPED = (0.2, 0.5)
#: A longer window is preferred while the relative error of gamma stays below this.
_GOOD_ENOUGH = 2e-4


def fit_linear_stage(time: Reals, harmonic: Complexes) -> list[Wave]:
    """Return the waves of the longest window that determines gamma about as well as any does.

    Windows are tried from the start. Those in which the wave of an earlier one has saturated do not
    count, however steady it then is.
    """
    found: list[list[Wave]] = []
    for end in _window_ends(len(time)):
        fits = [_fit(time, harmonic, slice(int(skipped * end), end)) for skipped in _SKIPPED]
        fits = [waves for waves in fits if waves]
        linear = [waves for waves in fits if not any(_has_saturated(of, waves) for of in found)]
        if linear:
            found.append(min(linear, key=lambda waves: max(_doubt(waves), _GOOD_ENOUGH)))
        elif found and _is_sure(found[-1]) and leading_wave(found[-1]).grows:
            break
    if not found:
        raise NoFitError(_why_no_window(harmonic))
    found = [waves for waves in found if _is_linear_to_the_end(time, harmonic, waves)] or found
    # The wave that outlasts the others is the one sought, unless it is only the floor of errors.
    lasting = [waves for waves in found if _is_sure(waves) and _stands_out(time, harmonic, waves)]
    if lasting:
        found = [waves for waves in found if _have_one_frequency(lasting[-1], waves)]
        if leading_wave(lasting[-1]).grows:
            found = [waves for waves in found if leading_wave(waves).grows]
    limit = max(3 * min(map(_doubt, found)), _GOOD_ENOUGH)
    return [waves for waves in found if _doubt(waves) <= limit][-1]


def _why_no_window(harmonic: Complexes) -> str:
    if not harmonic.any():
        return "the mode is zero throughout; seed it in the initial f, or choose another mode"
    if len(harmonic) < 2 * MIN_ROWS:
        return f"the run has only {len(harmonic)} rows; give a later time.end"
    return "no stretch of its rows shows steady waves; seed the mode with a small amplitude"


def _is_sure(waves: list[Wave]) -> bool:
    return _doubt(waves) < 0.02


def _stands_out(time: Reals, harmonic: Complexes, waves: list[Wave]) -> bool:
    wave = leading_wave(waves)
    peak = np.abs(harmonic[time <= wave.window[1]]).max()
    return bool(np.abs(wave.at(np.array(wave.window))).max() > 1e-3 * peak)


def _have_one_frequency(first: list[Wave], second: list[Wave]) -> bool:
    one, other = leading_wave(first), leading_wave(second)
    return abs(one.omega - other.omega) < 0.05 * abs(one.value)


def _has_saturated(earlier: list[Wave], later: list[Wave]) -> bool:
    """Whether a wave that grew no longer leads, or one that was damped now has another rate."""
    old, new = leading_wave(earlier), leading_wave(later)
    if not _is_sure(earlier):
        return False
    if old.grows:
        return new.gamma < 0.5 * old.gamma
    if new.grows and _is_sure(later):
        return False  # A weak instability may emerge beside a wave of nearly its frequency.
    allowed = 0.5 * abs(old.gamma) + 0.01 / float(np.ptp(old.window))
    return _have_one_frequency(earlier, later) and abs(new.gamma - old.gamma) > allowed


def _is_linear_to_the_end(time: Reals, harmonic: Complexes, waves: list[Wave]) -> bool:
    """False if the window is too short for a slow wave, or reaches into saturation."""
    start, end = waves[0].window
    rows = (time >= end - (end - start) / 5) & (time <= end)
    misfit = harmonic[rows] - sum(wave.at(time[rows]) for wave in waves)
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
