"""Reduces the repeats of each point to a row, and compares the rows."""

import statistics
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from vlasotile._scaling.point import Point
from vlasotile._scaling.results import Result
from vlasotile._scaling.study import Study

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

#: Ways to tell apart the layouts that have equally many cores, the plainest first.
_DISTINGUISHING_KEYS = (
    (),
    ("threads_per_core",),
    ("ranks_per_node",),
    ("ranks_per_node", "threads_per_core", "threads"),
)


@dataclass
class Row:
    point: Point
    results: list[Result]
    #: These three are None where a row must not be compared.
    speed_up: float | None = None
    efficiency: float | None = None
    over_best: float | None = None

    def values(self, key: str) -> list[float]:
        return [result.summary[key] for result in self.results if result.summary]

    @property
    def times(self) -> list[float]:
        return self.values("loop_seconds")

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)

    @property
    def updates(self) -> float:
        """Grid points times steps."""
        return self.values("updates_per_second")[0] * self.times[0]

    @property
    def is_comparable(self) -> bool:
        return bool(self.times) and not self.point.oversubscribed

    def share(self, phase: str) -> float:
        pairs = zip(self.values(f"{phase}_seconds"), self.times, strict=True)
        return statistics.median(part / whole for part, whole in pairs)


@dataclass(frozen=True)
class Fit:
    """seconds = constant + per_core * cores, by least squares on the medians."""

    constant: float
    per_core: float
    #: The largest relative distance of a median from the line.
    largest_residual: float


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def rows_of(study: Study, results: list[Result]) -> list[Row]:
    by_point = grouped(results, lambda result: result.run.point)
    rows = [Row(point, by_point[point]) for point in study.points]
    comparable = [row for row in rows if row.is_comparable]
    for series in grouped(comparable, lambda row: study.series_of(row.point)).values():
        base = min(series, key=lambda row: row.point.layout.cores)
        for row in series:
            row.speed_up = base.seconds / row.seconds * row.updates / base.updates
            row.efficiency = row.speed_up * base.point.layout.cores / row.point.layout.cores
    for alternatives in grouped(comparable, _comparison_key).values():
        best = min(row.seconds for row in alternatives)
        for row in alternatives:
            row.over_best = row.seconds / best
    return rows


def _comparison_key(row: Row) -> Hashable:
    """Rows are compared if they solve one problem on as many cores, under the same emulation."""
    point = row.point
    emulation = frozenset((point.network | point.emulate).items())
    # The field solver changes the bits, but not the problem.
    problem = frozenset(word for word in point.physics if not word.startswith("field.solver="))
    return point.layout.cores, problem, emulation


def curves_of(study: Study, rows: list[Row]) -> dict[str, list[Row]]:
    """Return the comparable rows by label, each list with one row for each count of cores."""
    curves = {}
    comparable = (row for row in rows if row.is_comparable)
    for label, series in grouped(comparable, lambda row: study.series_of(row.point)).items():
        for keys in _DISTINGUISHING_KEYS:
            parts = grouped(series, partial(_shape, keys))
            if all(len({r.point.layout.cores for r in p}) == len(p) for p in parts.values()):
                break
        for shape, part in parts.items():
            name = ", ".join(filter(None, [label, shape])) or study.name
            kind = part[0].point.kind
            name += "" if kind == "measured" else f" ({kind})"
            curves[name] = sorted(part, key=lambda row: row.point.layout.cores)
    return curves


def _shape(keys: tuple[str, ...], row: Row) -> str:
    return ", ".join(f"{key}={getattr(row.point.layout, key)}" for key in keys)


def weak_fit(curve: list[Row]) -> Fit | None:
    """Return None for under three points, since a line through two tests nothing."""
    if len(curve) < 3:
        return None
    cores = [row.point.layout.cores for row in curve]
    seconds = [row.seconds for row in curve]
    slope, constant = statistics.linear_regression(cores, seconds)
    residuals = (abs((constant + slope * n) / t - 1) for n, t in zip(cores, seconds, strict=True))
    return Fit(constant, slope, max(residuals))
