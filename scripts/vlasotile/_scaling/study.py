"""Reads a study file, and lists its points."""

import itertools
import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from vlasotile._errors import InputError
from vlasotile._scaling import fields
from vlasotile._scaling.fields import Check
from vlasotile._scaling.machine import Machine
from vlasotile._scaling.point import SLOW_NETWORK, Layout, Point, Run

MAX_RUNS = 100_000
MAX_TIMEOUT_MINUTES = 10_000

Table = dict[str, Any]
Axes = dict[str, list[Any]]

_A_RANK_FOR_EACH_CORE = "cores"
_PLACEHOLDER = re.compile(r"\{(nodes|ranks|cores)\}")


@dataclass(frozen=True)
class Study:
    name: str
    case: Path
    machine: Machine
    repeats: int
    timeout_seconds: float
    points: tuple[Point, ...]

    @property
    def is_weak(self) -> bool:
        return bool(self.points[0].growth)

    @property
    def programs(self) -> list[str]:
        """The files of the build folder that the runs need."""
        needed = {point.program for point in self.points}
        return sorted(needed | {SLOW_NETWORK for point in self.points if point.network})

    @cached_property
    def runs(self) -> list[Run]:
        """In rounds, every other one reversed, so that a drifting machine favours no point."""
        return [
            Run(point, repeat)
            for repeat in range(1, self.repeats + 1)
            for point in self.points[:: 1 if repeat % 2 else -1]
        ]

    @cached_property
    def axes(self) -> list[str]:
        """The settings that differ between points."""
        keys = dict.fromkeys(key for point in self.points for key in point.settings)
        return [key for key in keys if len({point.settings.get(key) for point in self.points}) > 1]

    def series_of(self, point: Point) -> str:
        """Return a label that points share if they differ in layout alone."""
        return ", ".join(
            point.settings[key] if key == "parallel.variant" else f"{key}={point.settings[key]}"
            for key in self.axes
            if key in point.settings
        )

    def describe(self, point: Point) -> str:
        return ", ".join(filter(None, [str(point.layout), self.series_of(point)]))


def load_study(path: Path, machine: Machine) -> Study:
    keys = fields.read_file(path, _CHECKS, ["case"])
    case = (path.parent / keys["case"]).resolve()
    if not case.is_file():
        raise InputError(f"{path}: case: there is no file {case}; the path starts at the study")
    minutes = keys.get("timeout_minutes", 10)
    if minutes > MAX_TIMEOUT_MINUTES:
        raise fields.refusal(f"{path}: timeout_minutes", f"at most {MAX_TIMEOUT_MINUTES}", minutes)
    try:
        repeats = keys.get("repeats", 3)
        points = tuple(_points(keys, machine, repeats))
        study = Study(path.stem, case, machine, repeats, 60 * minutes, points)
        _refuse_duplicate_points(study)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return study


def _points(keys: Table, machine: Machine, repeats: int) -> Iterator[Point]:
    sections = [keys.get(name, [{}]) for name in _SECTIONS_WITH_AXES]
    runs = repeats * math.prod(
        sum(math.prod(map(len, axes.values())) for axes in tables) for tables in sections
    )
    if runs > MAX_RUNS:
        raise InputError(f"the study has {runs} runs; split it into some of at most {MAX_RUNS}")
    fixed, weak = keys.get("set", {}), keys.get("weak", {})
    for choice in itertools.product(*map(_choices, sections)):
        emulate, network, environment, varied, shape = choice
        for key in [*(varied.keys() & fixed), *(weak.keys() & (fixed | varied))]:
            raise InputError(f"{key}: give this key in only one of [set], [vary] and [weak]")
        layout = _layout(shape, machine, is_emulated=bool(emulate))
        if network and machine.uses_slurm and layout.nodes > 1:
            raise InputError("network: the slow network joins the ranks of one node; set nodes = 1")
        oversubscribed = layout.cores_per_node > machine.cores_per_node and not emulate
        growth = {key: _filled_in(value, layout) for key, value in weak.items()}
        yield Point(layout, fixed | varied, growth, environment, network, emulate, oversubscribed)


def _choices(tables: list[Axes]) -> list[Table]:
    """Return every combination within each table, one table after the other."""
    return [
        dict(zip(axes, values, strict=True))
        for axes in tables
        for values in itertools.product(*axes.values())
    ]


def _refuse_duplicate_points(study: Study) -> None:
    seen = set()
    for point in study.points:
        if point.name in seen:
            raise InputError(f"{study.describe(point)} is listed twice; raise `repeats` instead")
        seen.add(point.name)


def _layout(given: Table, machine: Machine, is_emulated: bool) -> Layout:
    ranks = given.get("ranks_per_node", machine.ranks_per_node)
    if ranks == _A_RANK_FOR_EACH_CORE:
        ranks = machine.cores_per_node
    sharing = given.get("threads_per_core", 1)
    threads = given.get("threads", max(1, machine.cores_per_node // ranks) * sharing)
    layout = Layout(given.get("nodes", 1), ranks, threads, sharing)
    if not machine.uses_slurm and (sharing > 1 or (layout.nodes > 1 and not is_emulated)):
        key = "threads_per_core" if sharing > 1 else "nodes"
        raise InputError(f"layout.{key}: more than 1 needs a cluster; give --machine PROFILE.toml")
    if sharing > machine.max_threads_per_core:
        raise InputError(
            f"layout.threads_per_core: {sharing} is above the max_threads_per_core of "
            f"{machine.name}, which is {machine.max_threads_per_core}"
        )
    if threads % sharing:
        raise InputError(f"layout.threads: {threads} is no multiple of threads_per_core, {sharing}")
    if machine.uses_slurm and layout.cores_per_node > machine.cores_per_node:
        raise InputError(
            f"layout: {ranks} ranks of {threads} threads need {layout.cores_per_node} cores, "
            f"and a node of {machine.name} has {machine.cores_per_node}"
        )
    return layout


def _filled_in(value: Any, layout: Layout) -> Any:
    if isinstance(value, list):
        return [_filled_in(item, layout) for item in value]
    if isinstance(value, str):
        return _PLACEHOLDER.sub(lambda match: str(getattr(layout, match[1])), value)
    return value


def _axis(check: Check) -> Check:
    """Accept one value or a list of them."""

    def checked(value: Any, where: str) -> list[Any]:
        if value == []:
            raise fields.refusal(where, "at least one value", value)
        return [check(item, where) for item in (value if isinstance(value, list) else [value])]

    return checked


def _repeatable(read: Callable[[Any, str], Axes]) -> Check:
    """Accept [section], or [[section]] several times."""
    return _axis(lambda value, where: read(fields.section(value, where), where))


def _section_of(checks: Mapping[str, Check], *required: str) -> Check:
    """An empty table requires nothing: it stands for runs without the section."""
    axes = {key: _axis(check) for key, check in checks.items()}
    return _repeatable(
        lambda table, where: fields.checked_keys(table, f"{where}.", axes, table and required)
    )


def _ranks_per_node(value: Any, where: str) -> Any:
    check = fields.choice(_A_RANK_FOR_EACH_CORE) if isinstance(value, str) else fields.count
    return check(value, where)


def _flattened(table: Table) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}", item) for inner, item in _flattened(value))
        else:
            yield key, value


def _overrides(value: Any, where: str) -> Table:
    """Return the keys of a case with their values, which the program's dry run will check."""
    overrides: Table = {}
    for key, item in _flattened(fields.section(value, where)):
        if not re.fullmatch(r"[A-Za-z]\w*(\.[\w-]+)+", key):
            raise fields.refusal(where, "a key of the case, such as parallel.variant", key)
        if key in overrides:
            raise InputError(f"{where}.{key}: this key is given twice")
        if (start := key.partition(".")[0]) in _SECTIONS_WITH_AXES:
            raise InputError(f"{where}.{key}: this is no key of a case; put it under [{start}]")
        overrides[key] = item
    return overrides


def _varied_overrides(value: Any, where: str) -> Axes:
    as_axis = _axis(lambda item, _: item)
    return {key: as_axis(item, f"{where}.{key}") for key, item in _overrides(value, where).items()}


def _growing_overrides(value: Any, where: str) -> Table:
    overrides = _overrides(value, where)
    for key, item in overrides.items():
        if not _PLACEHOLDER.search(fields.as_toml(item)):
            expected = 'a formula with {nodes}, {ranks} or {cores}, such as "1024*{nodes}"'
            raise fields.refusal(f"{where}.{key}", expected, item)
    return overrides


#: The last varies fastest.
_SECTIONS_WITH_AXES = ("emulate", "network", "environment", "vary", "layout")

_CHECKS: dict[str, Check] = {
    "case": fields.text,
    "repeats": fields.count,
    "timeout_minutes": fields.positive,
    "layout": _section_of(
        {
            "nodes": fields.count,
            "ranks_per_node": _ranks_per_node,
            "threads": fields.count,
            "threads_per_core": fields.count,
        }
    ),
    "set": _overrides,
    "vary": _repeatable(_varied_overrides),
    "weak": _growing_overrides,
    "environment": _repeatable(
        lambda table, where: fields.variables(table, where, _axis(fields.variable_value))
    ),
    "network": _section_of(
        {
            "latency": fields.at_least(0),
            "bandwidth": fields.at_least(1),
            "delays": fields.choice("halo", "all"),
        },
        "latency",
    ),
    "emulate": _section_of({"seconds_per_point": fields.positive}, "seconds_per_point"),
}
