"""The spectrum of a field over frequency and wavenumber."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from vlasotile._read.coordinates import TIME_DIGITS

if TYPE_CHECKING:
    import xarray as xr

# Harmonics in x after the last that ever reaches this part of the strongest are left out.
FAINTEST_HARMONIC = 1e-3
FEWEST_HARMONICS = 5
# Padding with zeros samples each line finely enough to place its peak.
FEWEST_FREQUENCIES = 4096
VALUES_PER_READ = 2**20


@dataclass(frozen=True)
class Spectrum:
    """amplitude[omega, k] is A at the peak that a wave A cos(k x - omega t) makes, for k >= 0."""

    omega: NDArray[np.float64]
    k: NDArray[np.float64]
    amplitude: NDArray[np.float64]

    def peak(self) -> tuple[float, float]:
        """Return omega and k of the largest amplitude."""
        row, column = np.unravel_index(self.amplitude.argmax(), self.amplitude.shape)
        return float(self.omega[row]), float(self.k[column])


def evenly_spaced(time: NDArray[np.float64]) -> slice:
    """Return the stretch of two or more times with the most equal intervals.

    A run's last row may be off the cadence, and a restart may change the cadence.
    """
    intervals = np.diff(time)
    rounding = 10.0 ** (2 - TIME_DIGITS) * np.abs(time).max()
    changes = np.flatnonzero(~np.isclose(intervals[1:], intervals[:-1], 1e-6, rounding)) + 1
    bounds = np.concatenate([[0], changes, [len(intervals)]])
    longest = np.diff(bounds).argmax()
    return slice(int(bounds[longest]), int(bounds[longest + 1]) + 1)


def spectrum_of(field: xr.DataArray, *, between_walls: bool = False) -> Spectrum:
    """Transform field[time, x], at evenly spaced times, under a Hann window in time.

    Between walls the box is joined by its mirror image, in which the field has the other sign.
    """
    bands = partial(_harmonics, field, between_walls=between_walls)
    time, x = field["time"].to_numpy(), field["x"].to_numpy()
    strength = np.max([np.abs(band).max(axis=0) for band in bands()], axis=0)
    last = np.flatnonzero(strength >= FAINTEST_HARMONIC * strength.max())[-1]
    kept = min(max(last + 2, FEWEST_HARMONICS), len(strength))
    harmonics = np.concatenate([band[:, :kept].copy() for band in bands()])

    window = np.hanning(len(time) + 2)[1:-1]
    count = max(len(time), FEWEST_FREQUENCIES)
    amplitude = np.empty((count, kept))
    for index, harmonic in enumerate(harmonics.T):
        # The inverse transform has the sign of exp(-i omega t).
        line = np.fft.ifft(window * harmonic, count, norm="forward")
        amplitude[:, index] = 2 * np.abs(np.fft.fftshift(line)) / window.sum()
    omega = 2 * np.pi * np.fft.fftshift(np.fft.fftfreq(count, time[1] - time[0]))
    k = 2 * np.pi * np.fft.rfftfreq(len(x) * (2 if between_walls else 1), x[1] - x[0])[:kept]
    return Spectrum(omega.astype(np.float64), k.astype(np.float64), amplitude)


def _harmonics(field: xr.DataArray, *, between_walls: bool) -> Iterator[NDArray[np.complex128]]:
    """Yield the transform over x of a few rows at a time. What is not finite counts as zero."""
    rows = max(1, VALUES_PER_READ // field.sizes["x"])
    for start in range(0, field.sizes["time"], rows):
        band = field[start : start + rows].to_numpy()
        if between_walls:
            band = np.concatenate([band, -band[:, ::-1]], axis=1)
        yield np.fft.rfft(np.where(np.isfinite(band), band, 0), norm="forward")
