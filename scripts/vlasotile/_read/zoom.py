"""The part of phase space that a picture shows, and the points that it reads for that."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vlasotile._arrays import Reals
from vlasotile._errors import InputError, ResultsError

Range = tuple[float, float]


@dataclass(frozen=True)
class Distribution:
    """One species' f[v, x]. The ranges are the outer edges of cells centred on its points."""

    species: str
    f: Reals
    x_range: Range
    v_range: Range
    #: Of each row, over the whole box.
    mean: Reals


@dataclass(frozen=True)
class StoredDistribution:
    """An f on the disk, with its coordinates. `read` takes the rows and the columns."""

    species: str
    v: Reals
    x: Reals
    read: Callable[[slice, slice], Reals]


@dataclass(frozen=True)
class Zoom:
    """None is all."""

    x_range: Range | None = None
    v_range: Range | None = None
    species: str | None = None

    def select(self, names: Iterable[str]) -> list[str]:
        """Return the species to show."""
        names = list(names)
        if self.species is not None and self.species not in names:
            raise ResultsError(f"the run has no species {self.species}; it has {', '.join(names)}")
        return names if self.species is None else [self.species]

    def read(self, stored: list[StoredDistribution], max_points: int) -> list[Distribution]:
        """Return each species that has points in view, with at most max_points along each axis."""
        chosen = self.select(one.species for one in stored)
        stored = [one for one in stored if one.species in chosen]
        in_view = [one for one in stored if is_within(one.v, self.v_range).any()]
        return [self._read_one(one, max_points) for one in in_view or stored]

    def _read_one(self, stored: StoredDistribution, max_points: int) -> Distribution:
        rows = points_within(stored.v, self.v_range, "v", max_points)
        columns = points_within(stored.x, self.x_range, "x", max_points)
        f = stored.read(rows, columns)
        everywhere = points_within(stored.x, None, "x", max_points)
        with np.errstate(invalid="ignore", over="ignore"):
            mean = (f if columns == everywhere else stored.read(rows, everywhere)).mean(axis=1)
        ranges = _outer_edges(stored.x, columns), _outer_edges(stored.v, rows)
        return Distribution(stored.species, f, *ranges, mean)


def check_view(options: Mapping[str, Any]) -> None:
    """Raise InputError for a range or a time that no run has."""
    for name, value in options.items():
        try:
            if name.endswith("_range") and value is not None:
                low, high = value
                is_sound = low < high and not isinstance(low, str)
            else:
                is_sound = name != "time" or value is None or math.isfinite(value)
        except (TypeError, ValueError):
            is_sound = False
        if not is_sound:
            wanted = "a finite number" if name == "time" else "two numbers, the lower first"
            raise InputError(f"the {name.replace('_', ' ')} must be {wanted}, not {value}")


def is_within(points: Reals, limits: Range | None) -> NDArray[np.bool_]:
    low, high = limits or (-math.inf, math.inf)
    slack = 1e-11 * np.abs(points)  # For the rounding of start + step dt.
    return (points + slack >= low) & (points - slack <= high)


def points_within(points: Reals, limits: Range | None, axis: str, most: int | None = None) -> slice:
    """Return the ascending points within the limits, with the least stride that leaves `most`."""
    inside = np.flatnonzero(is_within(points, limits))
    if limits and not len(inside):
        raise ResultsError(
            f"the run has no {axis} from {limits[0]:g} to {limits[1]:g}; its {axis} goes from "
            f"{points[0]:g} to {points[-1]:g}"
        )
    return slice(inside[0], inside[-1] + 1, math.ceil(len(inside) / (most or len(inside))))


def _outer_edges(points: Reals, part: slice) -> Range:
    half = part.step * (points[1] - points[0]) / 2 if len(points) > 1 else 0.5
    return float(points[part][0] - half), float(points[part][-1] + half)
