"""Gives equal times and equal points equal bits, since xarray matches coordinates exactly."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vlasotile._read.config import config_if_readable

#: Few enough that the rounding of start + step dt seldom reaches them.
TIME_DIGITS = 12


def tidy_times(times: ArrayLike, folder: Path) -> NDArray[np.float64]:
    """Round the times of a run, so that 3 * 0.1 and 15 * 0.02 are both 0.3."""
    raw = np.asarray(times, dtype=np.float64)
    config = config_if_readable(folder)
    start = abs(config.constant("time", "start") or 0) if config else 0
    sizes = np.nan_to_num(np.maximum(np.abs(raw), start), posinf=0)
    decimals = TIME_DIGITS - 1 - np.floor(np.log10(np.where(sizes > 0, sizes, 1))).astype(int)
    # Python's round is exact where NumPy's is not. Adding 0 turns -0 into 0.
    tidy = np.array(list(map(round, raw.tolist(), decimals.tolist()))) + 0.0
    return tidy if len(np.unique(tidy)) == len(np.unique(raw)) else raw


def on_grid(points: NDArray[np.float64], grid: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the points of `grid` that these are but for rounding, or else `points` unchanged."""
    nearest = grid[np.rint(np.interp(points, grid, np.arange(len(grid)))).astype(int)]
    return nearest if np.abs(nearest - points).max() <= 1e-13 * np.abs(grid).max() else points
