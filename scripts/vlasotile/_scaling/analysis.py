"""Reduces the repeats of each point to a row, and compares the rows."""

import statistics
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from typing import TypeVar

from vlasotile._errors import InputError
from vlasotile._scaling.intervals import Estimate, ratio_of
from vlasotile._scaling.point import Point, kind_of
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
    #: These are None where a row must not be compared.
    speed_up: float | None = None
    efficiency: float | None = None
    over_best: float | None = None
    baseline: "Row | None" = None

    def values(self, key: str) -> list[float]:
        return [result.summary[key] for result in self.results if key in result.summary]

    @property
    def times(self) -> list[float]:
        """Of the loop; or what it would take if all its steps were like the traced ones."""
        traced = [time * self.values("steps")[0] for time in self.values("traced_step_seconds")]
        return traced or self.values("loop_seconds")

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)

    @property
    def updates(self) -> float:
        """Grid points times steps."""
        return self.values("updates_per_second")[0] * self.values("loop_seconds")[0]

    @property
    def is_oversubscribed(self) -> bool:
        return any(result.is_oversubscribed for result in self.results)

    @property
    def kind(self) -> str:
        return kind_of(self.point.is_emulated, self.is_oversubscribed)

    @property
    def is_comparable(self) -> bool:
        return bool(self.times) and not self.is_oversubscribed

    def over(self, other: "Row") -> Estimate:
        """Return the ratio of the times."""
        return ratio_of(self.times, other.times)

    def mean(self, key: str) -> float | None:
        """Unlike medians, the means of the shares add up to 1."""
        return statistics.fmean(values) if (values := self.values(key)) else None

    def part_of_loop(self, phase: str) -> float:
        pairs = zip(self.values(f"{phase}_seconds"), self.values("loop_seconds"), strict=True)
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
            more_work = row.updates / base.updates if study.is_weak else 1
            row.speed_up = base.seconds / row.seconds * more_work
            row.efficiency = row.speed_up * base.point.layout.cores / row.point.layout.cores
    for alternatives in rivals_of(rows):
        best = min(row.seconds for row in alternatives)
        for row in alternatives:
            row.over_best = row.seconds / best
            row.baseline = (
                _baseline_of(study, row, comparable) if study.baseline else alternatives[0]
            )
    return rows


def rivals_of(rows: list[Row]) -> list[list[Row]]:
    return list(grouped((row for row in rows if row.is_comparable), _comparison_key).values())


def leaders_of(rivals: list[Row]) -> list[Row]:
    """Return the fastest row, and then those that are not slower beyond the noise."""
    fastest, *others = sorted(rivals, key=lambda row: row.seconds)
    return [fastest, *(row for row in others if row.over(fastest).side == 0)]


def _canonical(values: Mapping[str, object]) -> dict[str, str]:
    """Return the values in one spelling, so that 0 equals 0.0, and [8, 8] equals [8,8]."""

    def spelt(text: str) -> str:
        try:
            return repr(float(text)).removesuffix(".0")
        except ValueError:
            return text.replace(" ", "")

    return {key: spelt(str(value)) for key, value in values.items()}


def _traits(point: Point) -> dict[str, str]:
    layout = {f"layout.{key}": value for key, value in asdict(point.layout).items()}
    return _canonical(layout | point.settings)


def require_baseline(*studies: Study) -> None:
    """Refuse a baseline that no point has, in any of the studies that it is given for."""
    for same in grouped(studies, lambda study: frozenset(study.baseline.items())).values():
        baseline = _canonical(same[0].baseline)
        traits = [_traits(point) for study in same for point in study.points]
        if not any(baseline.items() <= of.items() for of in traits):
            values = {key: dict.fromkeys(of[key] for of in traits if key in of) for key in baseline}
            known = (f"{key} is {' or '.join(of) or 'never set'}" for key, of in values.items())
            raise InputError(f"baseline: no point has these values; {'; '.join(known)}")


def _baseline_of(study: Study, row: Row, rows: list[Row]) -> Row | None:
    """Return the row with the baseline's values that is otherwise most like this one.

    It may differ in the keys of [parallel], of which some belong to one variant alone.
    """
    wanted = _traits(row.point) | _canonical(study.baseline)

    def differences(other: Row) -> set[str]:
        return {key for key, _ in wanted.items() ^ _traits(other.point).items()}

    def may_differ(key: str) -> bool:
        return key not in study.baseline and (key.startswith("parallel.") or key == "field.solver")

    candidates = [other for other in rows if all(map(may_differ, differences(other)))]
    return min(candidates, key=lambda other: len(differences(other)), default=None)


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
    comparable = at_largest_slowdown(rows)
    for label, series in grouped(comparable, lambda row: study.series_of(row.point)).items():
        for keys in _DISTINGUISHING_KEYS:
            parts = grouped(series, partial(_shape, keys))
            if all(len({r.point.layout.cores for r in p}) == len(p) for p in parts.values()):
                break
        for shape, part in parts.items():
            name = ", ".join(filter(None, [label, shape])) or study.name
            kind = part[0].kind
            name += "" if kind == "measured" else f" ({kind})"
            curves[name] = sorted(part, key=lambda row: row.point.layout.cores)
    return curves


def _shape(keys: tuple[str, ...], row: Row) -> str:
    return ", ".join(f"{key}={getattr(row.point.layout, key)}" for key in keys)


def _slowdown(row: Row) -> int:
    return int(row.point.emulate.get("slowdown", 1))


def _by_slowdown(rows: list[Row]) -> list[list[Row]]:
    """Group the comparable rows that differ in their slowdown alone, with the largest last."""

    def all_but_slowdown(row: Row) -> Hashable:
        settings = row.point.settings | {"emulate.slowdown": ""}
        return row.point.layout, frozenset(settings.items())

    groups = grouped((row for row in rows if row.is_comparable), all_but_slowdown)
    return [sorted(same, key=_slowdown) for same in groups.values()]


def at_largest_slowdown(rows: list[Row]) -> list[Row]:
    """Return the comparable rows, less those that only serve to measure the real overhead."""
    return [same[-1] for same in _by_slowdown(rows)]


def real_overheads(rows: list[Row]) -> dict[Point, float]:
    """Return the part of each emulated time that is the real machine's, where that can be told.

    At a slowdown S a run takes (stated costs) + (real overhead) / S, so two slowdowns give both.
    """
    overheads = {}
    for same in _by_slowdown(rows):
        least, most = _slowdown(same[0]), _slowdown(same[-1])
        if least < most:
            gain = same[0].seconds / same[-1].seconds - 1
            overheads[same[-1].point] = gain * least / (most - least)
    return overheads


def weak_fit(curve: list[Row]) -> Fit | None:
    """Return None for under three points, since a line through two tests nothing."""
    if len(curve) < 3:
        return None
    cores = [row.point.layout.cores for row in curve]
    seconds = [row.seconds for row in curve]
    slope, constant = statistics.linear_regression(cores, seconds)
    residuals = (abs((constant + slope * n) / t - 1) for n, t in zip(cores, seconds, strict=True))
    return Fit(constant, slope, max(residuals))
