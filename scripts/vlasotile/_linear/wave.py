"""Finds the waves in the history of a harmonic, a(t) = amplitude exp(i phase).

Any history is a sum of enough exponentials. A term counts as a wave only if it comes back, nearly
unchanged, with more terms in the sum and with either end of the window left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from vlasotile._arrays import Complexes, Reals
from vlasotile._errors import NoFitError
from vlasotile._linear.pencil import Pencil, Terms, fit_terms
from vlasotile._spectrum import evenly_spaced

MIN_ROWS = 8
#: The parts of the window that are left out at each end, in turn.
_TRIMS = (1 / 3, 1 / 12)
#: A trimmed window tests a term if it keeps this part of the term's energy.
_LEAST_ENERGY_KEPT = 0.05
#: As a root mean square, the most of the history that the waves may leave unexplained.
_MOST_UNEXPLAINED = 0.1
#: Terms below this part of the strongest are not reported.
_WEAKEST = 1e-3


@dataclass(frozen=True)
class Wave:
    """E = amplitude exp(gamma (t - window[0])) cos(k x - omega (t - window[0]) + phase).

    `kind` is "travelling", "purely growing", "purely damped", or "standing" for each of two equal
    waves that travel in opposite directions. `root` is omega + i gamma of the nearest root of the
    dispersion relation, or None.
    """

    omega: float
    gamma: float
    gamma_error: float
    amplitude: float
    phase: float
    kind: str
    window: tuple[float, float]
    root: complex | None = None
    #: The root mean square over the window, with the history's own trend divided out.
    strength: float = field(default=1, repr=False)

    @property
    def value(self) -> complex:
        """omega + i gamma."""
        return complex(self.omega, self.gamma)

    @property
    def grows(self) -> bool:
        """Whether it grows beyond doubt, and by a third or more within the window."""
        return self.gamma > max(3 * self.gamma_error, 0.3 / (self.window[1] - self.window[0]))

    def at(self, time: Reals) -> Complexes:
        """Return its part of mode_m exp(i mode_m_phase)."""
        exponent = 1j * (self.phase - self.value * (time - self.window[0]))
        return np.asarray(np.exp(np.log(self.amplitude) + exponent))


def leading_wave(waves: Sequence[Wave]) -> Wave:
    """Return the strongest that grows, since it will win, or else the strongest of all."""
    return next((wave for wave in waves if wave.grows), waves[0])


def fit_waves(time: Reals, harmonic: Complexes) -> list[Wave]:
    """Return the waves of the longest even stretch, strongest first. Raises NoFitError."""
    if len(time) >= MIN_ROWS:
        rows = evenly_spaced(time)
        time, harmonic = time[rows], harmonic[rows]
    if len(time) < MIN_ROWS:
        raise NoFitError(
            f"the window holds {len(time)} evenly spaced rows, and a fit needs {MIN_ROWS}; widen it"
        )
    if not np.all(np.isfinite(harmonic)) or np.count_nonzero(harmonic) < 0.7 * len(harmonic):
        raise NoFitError("the mode is zero or not finite in the window; choose another")
    # The errors of a run are mostly in proportion to the mode, but those of noise are not.
    levelled, plain = (_Samples(time, harmonic, trend) for trend in (_trend(harmonic), 0))
    samples = plain if plain.is_noisy and plain.information < levelled.information else levelled
    fits = [samples.waves(terms) for terms in samples.sums]
    if not any(fits):
        fits = [samples.waves(terms, may_drift=True) for terms in samples.sums[:2]]
    if not any(fits):
        raise NoFitError(samples.why_no_waves())
    errors = [waves[0].gamma_error if waves else np.inf for waves in fits]
    # More terms find weaker waves, until they begin to split the strongest.
    *_, chosen = (
        waves for waves, error in zip(fits, errors, strict=True) if error <= 3 * min(errors)
    )
    leading = leading_wave(chosen)
    return _with_standing_pairs([wave for wave in chosen if not _is_saturation_of(leading, wave)])


def _is_saturation_of(leading: Wave, wave: Wave) -> bool:
    """A growing wave saturates through terms of its own frequency and a multiple of its rate."""
    has_its_frequency = abs(wave.omega - leading.omega) < 0.2 * leading.gamma + 3 * wave.gamma_error
    return leading.grows and has_its_frequency and wave.gamma > 1.8 * leading.gamma


def _trend(harmonic: Complexes) -> float:
    """Return the mean rate, per row, of the history's envelope."""
    blocks = np.array_split(np.abs(harmonic), 4)
    middles = np.cumsum([len(block) for block in blocks]) - [len(block) / 2 for block in blocks]
    heights = np.array([block.max() for block in blocks])
    return float(np.polyfit(middles, np.log(heights), 1)[0]) if heights.all() else 0.0


class _Samples:
    """A history with exp(trend row) divided out, and its best sums of 1, 2, ... exponentials."""

    def __init__(self, time: Reals, harmonic: Complexes, trend: float) -> None:
        count = len(time)
        self._window = float(time[0]), float(time[-1])
        self._trend = trend
        levelled = harmonic * np.exp(-trend * (np.arange(count) - (count - 1) / 2))
        self._scale = np.abs(levelled).max()
        self._values = np.asarray(levelled / self._scale)
        self._pencil = Pencil(self._values)

        sums = [
            fit_terms(self._values, self._pencil.exponents(terms))
            for terms in range(1, self._pencil.rank + 1)
        ]
        residuals = [self._values, *(terms.residual for terms in sums)]
        # Schwarz's criterion, in which a frequency costs as much as three other parameters.
        misfits = np.log(np.linalg.norm(residuals, axis=1).clip(1e-14))
        criterion = 4 * count * (misfits + np.log(self._scale))
        criterion += 7 * np.log(2 * count) * np.arange(len(residuals))
        best = int(np.argmin(criterion))
        #: The lower, the better this trend suits the errors of the history.
        self.information = float(criterion[best])
        #: Those whose last term stands out from the noise.
        self.sums = sums[:best]
        self.is_noisy = _is_white(residuals[best])

    @cached_property
    def _trimmed(self) -> list[tuple[slice, Pencil]]:
        """Without its start and without its end, for each of the trims."""
        cuts = [max(1, int(trim * len(self._values))) for trim in _TRIMS]
        parts = [part for cut in cuts for part in (slice(cut, None), slice(None, -cut))]
        return [(part, Pencil(self._values[part])) for part in parts]

    def waves(self, terms: Terms, *, may_drift: bool = False) -> list[Wave]:
        """Return the waves among the terms; none if they do not explain the history.

        `may_drift` admits a wave whose frequency or rate changes slowly, as with trapping.
        """
        standard, systematic = self._errors(terms)
        errors = np.maximum(standard, systematic)
        rows = len(self._values) - 1
        exponents = terms.exponents + self._trend
        is_known = errors < 0.1 * np.abs(exponents)
        is_steady = errors < np.maximum(0.3 / rows, 0.05 * np.abs(exponents.real))
        is_steady |= is_known & may_drift
        strengths = np.linalg.norm(terms.curves, axis=0) / np.linalg.norm(self._values)
        is_steady &= ~_is_split(exponents * rows, systematic * rows, strengths)
        unexplained = terms.curves[:, ~is_steady].sum(axis=1)
        if not _is_white(terms.residual):
            unexplained += terms.residual
        # Large terms that cancel stand for a change of the rate.
        if strengths.max() > 3:
            return []
        after_transients = slice(rows // 8, None)
        allowed = _MOST_UNEXPLAINED * (2 if may_drift else 1) * self._values[after_transients]
        if np.linalg.norm(unexplained[after_transients]) > np.linalg.norm(allowed):
            return []
        change = np.abs(exponents) * rows
        is_precise = (change >= 0.02) & (errors < 0.01 * np.abs(exponents))
        is_wave = is_steady & is_known & ((change >= 1) | is_precise)
        if not np.any(is_wave & (strengths > 0.1 * strengths.max())):
            return []
        is_wave &= strengths > _WEAKEST * strengths.max()
        return [
            self._wave(exponents[n], errors[n], terms.curves[0, n], strengths[n])
            for n in np.argsort(-strengths)
            if is_wave[n]
        ]

    def _errors(self, terms: Terms) -> tuple[Reals, Reals]:
        """Return each exponent's standard error, and how much more than that it moves."""
        count = len(terms.exponents)

        def moves(pencil: Pencil, count: int) -> Reals:
            ratios = np.exp(pencil.exponents(count) - terms.exponents[:, np.newaxis])
            return np.asarray(np.abs(np.log(ratios)).min(axis=1))

        energy = np.abs(terms.curves) ** 2
        tested = np.array(
            [energy[part].sum(0) > _LEAST_ENERGY_KEPT * energy.sum(0) for part, _ in self._trimmed]
        )
        moved = np.where(tested, [moves(pencil, count) for _, pencil in self._trimmed], 0).max(0)
        standard = terms.standard_errors()
        # More terms may split this one, but the residual cannot bias it by more than this.
        most_bias = standard * np.sqrt(2 * len(self._values))
        for more in (1, 2):
            moved = np.maximum(moved, np.minimum(moves(self._pencil, count + more), most_bias))
        # Noise alone moves an exponent by a few standard errors.
        moved -= 3 * standard * _is_white(terms.residual)
        # What lives only at one end of the window is a transient.
        return standard, np.where(tested[0::2].any(0) & tested[1::2].any(0), moved, np.inf)

    def _wave(self, exponent: complex, error: float, first: complex, strength: float) -> Wave:
        rows = len(self._values) - 1
        rate = rows / (self._window[1] - self._window[0])
        value = complex(1j * exponent * rate)
        error = max(float(error * rate), 1e-12 * abs(value))
        kind = "travelling"
        if abs(value.real) <= np.clip(3 * error, 1e-6 * abs(value), 0.1 * abs(value)):
            value = complex(0, value.imag)
            kind = "purely growing" if value.imag > 0 else "purely damped"
        amplitude = float(abs(first) * self._scale * np.exp(-self._trend * rows / 2))
        phase = float(np.angle(first))
        return Wave(
            value.real,
            value.imag,
            error,
            amplitude,
            phase,
            kind,
            self._window,
            None,
            float(strength),
        )

    def why_no_waves(self) -> str:
        if not self.sums:
            return "the mode is noise in this window; choose another, or seed the mode"
        rows = len(self._values) - 1
        first = self.sums[0]
        is_one_term = np.linalg.norm(first.residual) < 0.1 * np.linalg.norm(self._values)
        if is_one_term and abs(first.exponents[0] + self._trend) * rows < 1:
            return "the mode changes too little in this window; widen it"
        return (
            "the mode is not a sum of steady waves in this window; choose one that is longer than "
            "a period, after the transients and before saturation or recurrence"
        )


def _is_split(exponents: Complexes, moves: Reals, strengths: Reals) -> NDArray[np.bool_]:
    """Mark close terms that stand together for one wave whose rate drifts.

    Two true waves that close stay put, to a tiny part of their distance. The exponents and their
    moves are over the whole window.
    """
    distances = np.abs(exponents - exponents[:, np.newaxis])
    np.fill_diagonal(distances, np.inf)
    is_rival = strengths > 0.05 * strengths[:, np.newaxis]
    least_distances = np.maximum(np.clip(200 * moves, 0.3, np.pi), 10 * moves)
    return np.asarray((is_rival & (distances < least_distances[:, np.newaxis])).any(axis=1))


def _is_white(residual: Complexes) -> bool:
    """Whether its power is spread over all frequencies, as that of noise is."""
    power = np.abs(np.fft.fft(residual * np.hanning(len(residual)))) ** 2
    # For white noise the median is 0.69 of the mean.
    return bool(np.median(power) > 0.4 * power.mean())


def _with_standing_pairs(waves: list[Wave]) -> list[Wave]:
    """Mark the waves that have a mirror image. Of equally strong ones, the higher omega leads."""

    def partner(wave: Wave) -> Wave | None:
        for other in waves:
            slack = max(3 * (wave.gamma_error + other.gamma_error), 1e-6 * abs(wave.value))
            is_mirrored = abs(wave.value + other.value.conjugate()) < slack
            if other is not wave and is_mirrored and abs(other.strength / wave.strength - 1) < 0.1:
                return other
        return None

    ranked = []
    for wave in waves:
        other = partner(wave)
        equals = [one for one in waves if one is other or one.strength < 1.02 * wave.strength]
        rank = (-max(one.strength for one in equals), -wave.omega)
        ranked.append((rank, replace(wave, kind="standing") if other else wave))
    return [wave for _, wave in sorted(ranked, key=lambda pair: pair[0])]
