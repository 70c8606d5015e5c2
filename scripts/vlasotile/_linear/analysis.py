"""Sets the waves that a run shows beside the roots of its dispersion relation."""

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from numbers import Real
from pathlib import Path

import numpy as np

from vlasotile._arrays import Complexes, Reals
from vlasotile._errors import InputError, NoFitError, NoRootError, ResultsError
from vlasotile._linear.dispersion import Dispersion, Root
from vlasotile._linear.equilibrium import Parameters, read_dispersion, read_parameters
from vlasotile._linear.wave import Wave, fit_waves, leading_wave
from vlasotile._linear.window import fit_linear_stage
from vlasotile._read.diagnostics import Columns, require_diagnostics, species_names
from vlasotile._resources import serial_linear_algebra

#: The first and the last time to fit. None for both leaves the choice to the fit.
Window = tuple[float | None, float | None]

#: Of |omega + i gamma|. Within this, a fit and a root are taken for the same wave.
_SAME_WAVE = 0.05
#: Of gamma. A larger difference from the root, or a larger error, gets a warning.
_NOTABLE_IN_GAMMA = 0.1


@dataclass
class Analysis:
    """One mode of one run. If there are no waves or no root, `failures` gives the reason."""

    mode: int
    k: float
    window: tuple[float, float]
    time: Reals
    harmonic: Complexes
    waves: list[Wave] = field(default_factory=list)
    dispersion: Dispersion | None = None
    #: That of `wave`, or without one the least damped.
    root: Root | None = None
    failures: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)

    @property
    def wave(self) -> Wave | None:
        """The one that tables report."""
        return leading_wave(self.waves) if self.waves else None

    @property
    def inside(self) -> slice:
        """The rows in the window, allowing for the rounding of start + step dt."""
        slack = 1e-12 * max(map(abs, self.window))
        return slice(*np.searchsorted(self.time, [self.window[0] - slack, self.window[1] + slack]))

    @property
    def row_interval(self) -> float:
        rows = self.time[self.inside]
        return float(np.median(np.diff(rows))) if len(rows) > 1 else 0


def check_fit(window: Window, mode: int) -> None:
    """Raise InputError for a window or a mode that no run has."""
    given = [time for time in window if time is not None]
    if not all(isinstance(time, Real) for time in given):
        raise InputError(f"the window is two numbers, as in fit(5, 30), not {given}")
    if not all(map(math.isfinite, given)) or (len(given) == 2 and given[0] >= given[1]):
        times = " ".join(f"{time:g}" for time in given)
        raise InputError(f"the window needs finite times T0 < T1, not {times}")
    if not hasattr(mode, "__index__") or mode < 1:
        raise InputError(f"the mode must be 1 or more, not {mode!r}")


def window_of(fit: bool | Window, mode: int) -> Window | None:
    """Return the window that the argument `fit` of a scan asks for, or None for no fit."""
    if not isinstance(fit, bool) and np.shape(np.array(fit, dtype=object)) != (2,):
        raise InputError(f"fit must be True, False or two times (start, end), not {fit!r}")
    if fit is False:
        if mode != 1:
            raise InputError("mode needs fit=True, or a window")
        return None
    window = (None, None) if fit is True else (fit[0], fit[1])
    check_fit(window, mode)
    return window


@serial_linear_algebra()
def analyse(folder: Path, window: Window, mode: int) -> Analysis:
    """Fit the mode and find its roots. Raises ResultsError if the folder lacks that mode."""
    check_fit(window, mode)
    columns = require_diagnostics(folder)
    if not {f"mode_{mode}", f"mode_{mode}_phase"} <= columns.keys():
        raise ResultsError(f"{folder} does not record mode {mode}; run with output.modes={mode}")
    parameters = read_parameters(folder)
    time = columns["time"]
    harmonic = columns[f"mode_{mode}"] * np.exp(1j * columns[f"mode_{mode}_phase"])
    start, end = (time[at] if t is None else t for t, at in zip(window, (0, -1), strict=True))
    k = parameters.wavenumber(mode)
    result = Analysis(mode, k, (start, end), time, harmonic.astype(np.complex128))
    _fit(result, parameters, choose_window=all(t is None for t in window))
    try:
        result.dispersion = read_dispersion(folder, parameters, columns, mode)
        _drop_aliases(result, result.dispersion, parameters)
        _find_roots(result, result.dispersion)
    except NoRootError as error:
        result.failures.append(f"no theory: {error}")
    left_out = parameters.left_out() + (result.dispersion.left_out if result.dispersion else [])
    left_out += _changed_numbers(columns, result)
    if left_out and result.root:
        result.cautions.append(f"the theory leaves out this run's {' and '.join(left_out)}")
    result.cautions += _doubts_about_rows(result, parameters, columns)
    if result.waves:
        is_explained = any(part.startswith("collisions") for part in left_out)
        result.cautions += _doubts_about_rates(result, compare=not is_explained)
    return result


def _fit(result: Analysis, parameters: Parameters, *, choose_window: bool) -> None:
    try:
        if choose_window:
            result.waves = fit_linear_stage(result.time, result.harmonic)
            result.window = result.waves[0].window
        else:
            result.waves = fit_waves(result.time[result.inside], result.harmonic[result.inside])
    except NoFitError as error:
        is_sparse = result.row_interval > 1.5 * parameters.dt and "rows" in str(error)
        advice = ", or lower output.diagnostics_every" if is_sparse else ""
        result.failures.append(f"no fit: {error}{advice}")


def _drop_aliases(result: Analysis, dispersion: Dispersion, parameters: Parameters) -> None:
    """Rows an interval apart cannot tell omega from omega + 2 pi / interval, but the roots can."""
    if not result.waves:
        return
    period = 2 * np.pi / result.row_interval
    roots = [root.value for root in dispersion.roots(result.k)]

    def original_of(wave: Wave) -> complex | None:
        folds = {root: round((root.real - wave.omega) / period) for root in roots}
        misses = {
            root: abs(root - wave.value - count * period) / (abs(root) or 1)
            for root, count in folds.items()
        }
        near = sorted((root for root in roots if misses[root] < _SAME_WAVE), key=misses.__getitem__)
        return near[0] if near and all(folds[root] for root in near) else None

    originals = {wave: original_of(wave) for wave in result.waves}
    aliased = {wave: root for wave, root in originals.items() if root is not None}
    if not aliased:
        return
    first, fastest = next(iter(aliased)), max(abs(root.real) for root in aliased.values())
    message = (
        f"omega = {first.omega:.4g} is aliased: rows {result.row_interval:.4g} apart show the root "
        f"at |omega| = {abs(aliased[first].real):.4g} there; set output.diagnostics_every to "
        f"{max(1, int(0.8 * np.pi / fastest / parameters.dt))} or less"
    )
    kept = [wave for wave in result.waves if wave not in aliased]
    # What is left of a strong wave's fit may be no more than its corrections.
    if any(wave.grows or wave.strength > 0.1 * first.strength for wave in kept):
        result.waves = kept
        result.cautions.append(f"a wave is left out, as its {message}")
    else:
        result.waves = []
        result.failures.append(f"no fit: {message}")


def _find_roots(result: Analysis, dispersion: Dispersion) -> None:
    """The leading wave gets its nearest root however far it is, and the others only a near one."""
    leading = result.wave
    for place, wave in enumerate(result.waves):
        with suppress(NoRootError):
            root = dispersion.root(result.k, wave.value).value
            if wave is leading or abs(root - wave.value) <= 4 * _SAME_WAVE * abs(root):
                result.waves[place] = replace(wave, root=root)
    result.root = dispersion.root(result.k, leading.value if leading else None)


def _changed_numbers(columns: Columns, result: Analysis) -> list[str]:
    """The theory is for the initial f, which a sink may have drawn away by the window."""
    numbers = {name: columns[f"{name}_number"] for name in species_names(columns)}
    return [
        f"change in the number of {name}"
        for name, number in numbers.items()
        if np.any(np.abs(number[result.inside] - number[0]) > 0.01 * abs(number[0]))
    ]


def _doubts_about_rows(result: Analysis, parameters: Parameters, columns: Columns) -> list[str]:
    doubts = []
    if result.window[1] > result.time[-1] * (1 + 1e-12) and result.inside.stop == len(result.time):
        doubts.append(f"the window goes beyond the last row, at t = {result.time[-1]:g}")
    if not (wave := result.wave):
        return doubts
    rows = result.time[result.inside]
    if np.ptp(wave.window) < 0.9 * np.ptp(rows):
        doubts.append(
            f"the cadence changes within the window, so only t from {wave.window[0]:g} to "
            f"{wave.window[1]:g} is fitted"
        )
    is_confirmed = wave.root and abs(wave.value - wave.root) <= _SAME_WAVE * abs(wave.root)
    if not is_confirmed and result.row_interval * parameters.plasma_frequency(columns) > np.pi / 2:
        doubts.append(
            f"omega may be aliased by a multiple of {2 * np.pi / result.row_interval:.4g}, as the "
            "rows are far apart for the plasma frequency; lower output.diagnostics_every"
        )
    return doubts


def _doubts_about_rates(result: Analysis, *, compare: bool) -> list[str]:
    wave, root = leading_wave(result.waves), result.root
    # A rate that changes the amplitude by less than this in the window is as good as 0.
    unseen = 1e-3 / np.ptp(wave.window)
    doubts = []
    if wave.gamma_error > max(_NOTABLE_IN_GAMMA * abs(wave.gamma), unseen):
        doubts.append(
            f"gamma is {wave.gamma:.2g} with an error of {wave.gamma_error:.2g}: the window is "
            "short or noisy, or the rate changes within it"
        )
    if not (root and compare and result.dispersion):
        return doubts
    for fastest in result.dispersion.roots(result.k)[:1]:
        is_fitted = any(
            one.root and one.root.imag > 0.9 * fastest.value.imag for one in result.waves
        )
        if fastest.value.imag > unseen and not is_fitted:
            doubts.append(
                f"the theory has a growing root, omega = {fastest.value.real:.4g} and gamma = "
                f"{fastest.value.imag:.3g}, which the fit does not show; run for longer, or give a "
                "later window"
            )
    exact = root.value.imag
    allowed = 3 * wave.gamma_error + root.error + (_NOTABLE_IN_GAMMA * abs(exact) or unseen)
    causes = "the wave is nonlinear, driven or unresolved"
    if abs(wave.value - root.value) > _SAME_WAVE * abs(root.value):
        doubts.append(f"the fit is far from the root: {causes}")
    elif abs(wave.gamma - exact) > allowed:
        ratio = f", {wave.gamma / exact:.3g} times" if exact else ", unlike"
        doubts.append(f"gamma is {wave.gamma:.3g}{ratio} the root's {exact:.3g}: {causes}")
    return doubts
