"""Orders and errors from the differences between three levels of refinement."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vlasotile._arrays import Reals
from vlasotile._converge.regrid import regrid
from vlasotile._errors import NoFitError, ResultsError
from vlasotile._linear.analysis import Analysis, analyse
from vlasotile._read.config import Config
from vlasotile._read.hdf5 import opened
from vlasotile._read.moments import moments_of_fields
from vlasotile._read.snapshots import snapshot_paths

#: Of the size of f. A smaller difference is the rounding error of many steps.
_ROUNDING = 3e-14
#: Below this order the differences hardly fall, and give no more than a lower bound.
LEAST_ORDER = 0.5


@dataclass(frozen=True)
class Estimate:
    """The relative differences from the run to its refinement by 2, and from that to one by 4."""

    quantity: str
    refined: str
    differences: tuple[float, float]
    #: The relative difference that says nothing, such as rounding error.
    floor: float

    @property
    def order(self) -> float:
        """NaN if the second difference is too small to measure."""
        first, second = self.differences
        return math.log2(first / second) if min(first, second) > self.floor else math.nan

    @property
    def is_converging(self) -> bool:
        return not self.order < LEAST_ORDER

    @property
    def error(self) -> float:
        """That of the run itself: the sum of all differences, by Richardson's extrapolation."""
        first, second = self.differences
        return first / (1 - second / first) if self.order >= LEAST_ORDER else first + second


def compare_f(refined: str, folders: list[Path]) -> list[Estimate]:
    """Compare each species' last f, relative to its departure from the initial mean over x."""
    config = Config(folders[0])
    estimates = []
    for name, start in moments_of_fields(folders[0], 0).items():
        levels = [_last_f(folder, name) for folder in folders]
        periodic = config.value(f"species.{name}", "v_boundary") == "periodic", not config.has_walls
        floor = _ROUNDING * _rms(levels[0])
        departure = _rms(levels[0] - start.mean_f[:, np.newaxis])
        size = departure if departure > 1e3 * floor else _rms(levels[0])
        if size > 0:
            differences = _differences(levels, periodic, size)
            estimates.append(Estimate(f"{name}_f", refined, differences, floor / size))
    return estimates


def compare_field(refined: str, folders: list[Path]) -> list[Estimate]:
    """Compare E over all x and t, relative to its own size. A field that is rounding has no row."""
    levels = []
    for folder in folders:
        with opened(folder / "fields.h5") as file:
            levels.append(file["E"][...])
    if len({len(level) for level in levels}) > 1:
        names = ", ".join(folder.name for folder in folders)
        raise ResultsError(f"the runs {names} hold E at different times; use --overwrite")
    config = Config(folders[0])
    low, high = config.value("space", "range")
    charge = sum(
        abs(config.value(f"species.{name}", "charge")) * np.abs(moments.density).max()
        for name, moments in moments_of_fields(folders[0], -1).items()
    )
    floor = _ROUNDING * abs(config.value("field", "coupling")) * charge * (high - low) / 10
    size = _rms(levels[0])
    if size <= 10 * floor:
        return []
    differences = _differences(levels, (False, not config.has_walls), size)
    return [Estimate("E", refined, differences, floor / size)]


def compare_gamma(first: Analysis, refined: str, folders: list[Path]) -> list[Estimate]:
    """Compare the first run's leading wave with the nearest of each other run, in one window."""
    if not (leading := first.wave):
        raise NoFitError(first.failures[0])
    rates = [leading.gamma]
    for folder in folders[1:]:
        result = analyse(folder, first.window, first.mode)
        if not result.waves:
            raise NoFitError(f"the run {folder.name} has {result.failures[0]}")
        rates.append(min(result.waves, key=lambda wave: abs(wave.value - leading.value)).gamma)
    # An undamped wave has no rate to compare with, but what the window can show.
    size = max(abs(leading.gamma), 1e-3 / float(np.ptp(leading.window)))
    if leading.gamma_error > 0.1 * size:
        raise NoFitError(
            f"gamma is too uncertain to compare: {leading.gamma:.2g}, "
            f"with an error of {leading.gamma_error:.2g}"
        )
    changes = abs(rates[1] - rates[0]) / size, abs(rates[2] - rates[1]) / size
    # The errors of the three fits are nearly the same, and so mostly cancel.
    return [Estimate("gamma", refined, changes, 0.1 * leading.gamma_error / size)]


def _last_f(folder: Path, species: str) -> Reals:
    step = Config(folder).steps
    if (path := snapshot_paths(folder).get(step)) is None:
        raise ResultsError(
            f"{folder} has lost its last snapshot; remove that folder, and --restart"
        )
    with opened(path) as file:
        return np.asarray(file[f"data/{step}/meshes/{species}_f"][...])


def _differences(
    levels: list[Reals], periodic: tuple[bool, bool], size: float
) -> tuple[float, float]:
    """Each finer level is interpolated to the points of the one before."""

    def difference(coarse: Reals, fine: Reals) -> float:
        for axis, points in enumerate(coarse.shape):
            fine = regrid(fine, axis, points, periodic=periodic[axis])
        return _rms(fine - coarse) / size

    return difference(*levels[:2]), difference(*levels[1:])


def _rms(values: Reals) -> float:
    largest = np.abs(values).max()
    return float(largest and largest * np.sqrt(np.mean((values / largest) ** 2)))
