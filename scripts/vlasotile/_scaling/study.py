"""Reads a study file, and lists its points."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from vlasotile._errors import InputError
from vlasotile._programs import SLOW_NETWORK
from vlasotile._scaling import fields
from vlasotile._scaling.machine import Machine
from vlasotile._scaling.point import Layout, Point, Run
from vlasotile._scaling.study_keys import (
    A_RANK_FOR_EACH_CORE,
    CHECKS,
    ON_NODES,
    PLACEHOLDER,
    SECTIONS_WITH_AXES,
    Axes,
    Table,
)

MAX_RUNS = 100_000
MAX_TIMEOUT_MINUTES = 10_000


@dataclass(frozen=True)
class Study:
    name: str
    source: Path
    case: Path
    #: Of the user's file, of which `case` may be a copy.
    case_name: str
    machine: Machine
    points: tuple[Point, ...]
    max_nodes: int | None = None
    # The rest are keys of the file.
    repeats: int = 3
    timeout_minutes: float = 10
    timeout_node_minutes: float = 0
    baseline: dict[str, str] = field(default_factory=dict)
    report: str | None = None
    timed_steps: str = "all"

    def timeout_seconds(self, nodes: int) -> float:
        return 60 * (self.timeout_minutes + self.timeout_node_minutes / nodes)

    @cached_property
    def case_values(self) -> dict[str, Any]:
        return case_values(self.case)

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


def case_values(case: Path) -> dict[str, Any]:
    """Return the file's own values by dotted key. It is for the program to report a fault in it."""
    try:
        return dict(fields.flattened(fields.read_toml(case)))
    except InputError:
        return {}


def load_study(
    path: Path, machine: Machine, max_nodes: int | None = None, case: Path | None = None
) -> Study:
    """`case` takes the place of the file that the study names."""
    keys = fields.read_file(path, CHECKS, ["case"])
    named_case = (path.parent / keys["case"]).resolve()
    if not (case := case or named_case).is_file():
        raise InputError(f"{path}: case: there is no file {case}; the path starts at the study")
    for key in ("timeout_minutes", "timeout_node_minutes"):
        if keys.get(key, 0) > MAX_TIMEOUT_MINUTES:
            raise fields.refusal(f"{path}: {key}", f"at most {MAX_TIMEOUT_MINUTES}", keys[key])
    given = {key: keys[key] for key in keys.keys() - {"case", "set", "weak", *SECTIONS_WITH_AXES}}
    try:
        points = tuple(_points(keys, machine, max_nodes))
        study = Study(path.stem, path, case, named_case.name, machine, points, max_nodes, **given)
        _refuse_duplicate_points(study)
        is_traced = ("output.trace_steps" in study.case_values | of.overrides for of in points)
        if study.timed_steps == "traced" and not all(is_traced):
            raise InputError("timed_steps: no step is traced; put output.trace_steps under [set]")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return study


def _points(keys: Table, machine: Machine, max_nodes: int | None) -> Iterator[Point]:
    fixed, weak = keys.get("set", {}), keys.get("weak", {})
    for emulate, network, environment, varied, shape in _within(_combinations(keys), max_nodes):
        for key in [*(varied.keys() & fixed), *(weak.keys() & (fixed | varied))]:
            raise InputError(f"{key}: give this key in only one of [set], [vary] and [weak]")
        layout = _layout(shape, machine, is_emulated=bool(emulate))
        if network and machine.is_cluster and layout.nodes > 1:
            raise InputError("network: the slow network joins the ranks of one node; set nodes = 1")
        if "ranks" in emulate and machine.is_cluster:
            raise InputError("emulate.ranks: this stands in for a cluster; leave out --machine")
        oversubscribed = layout.cores_per_node > machine.cores_per_node and not emulate
        growth = {key: _filled_in(value, layout) for key, value in weak.items()}
        yield Point(layout, fixed | varied, growth, environment, network, emulate, oversubscribed)


def _combinations(keys: Table) -> list[list[Table]]:
    """Return each point as a choice from each of the sections with axes."""
    sections = [keys.get(name, [{}]) for name in SECTIONS_WITH_AXES]
    runs = keys.get("repeats", Study.repeats) * math.prod(
        sum(math.prod(map(len, axes.values())) for axes in tables) for tables in sections
    )
    if runs > MAX_RUNS:
        raise InputError(f"the study has {runs} runs; split it into some of at most {MAX_RUNS}")
    counts = {shape.get("nodes", 1) for shape in _choices(sections[-1])}
    combinations = []
    for *others, varied, shape in itertools.product(*map(_choices, sections)):
        overrides = dict(varied)
        wanted = overrides.pop(ON_NODES, counts)
        if unknown := set(wanted) - counts:
            raise InputError(
                f"vary.{ON_NODES}: {min(unknown)} is not in layout.nodes; add it there"
            )
        if shape.get("nodes", 1) in wanted:
            combinations.append([*others, overrides, shape])
    return combinations


def _within(combinations: list[list[Table]], max_nodes: int | None) -> list[list[Table]]:
    """Leave out those on more nodes. If that is all of them, move the smallest to `max_nodes`."""
    if max_nodes is None:
        return combinations
    limit = max(max_nodes, min(shape.get("nodes", 1) for *_, shape in combinations))
    return [
        [*others, shape | {"nodes": min(shape.get("nodes", 1), max_nodes)}]
        for *others, shape in combinations
        if shape.get("nodes", 1) <= limit
    ]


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
    if ranks == A_RANK_FOR_EACH_CORE:
        ranks = machine.cores_per_node
    sharing = given.get("threads_per_core", 1)
    threads = given.get("threads", max(1, machine.cores_per_node // ranks) * sharing)
    layout = Layout(given.get("nodes", 1), ranks, threads, sharing)
    if not machine.is_cluster and (sharing > 1 or (layout.nodes > 1 and not is_emulated)):
        key = "threads_per_core" if sharing > 1 else "nodes"
        raise InputError(f"layout.{key}: more than 1 needs a cluster; give --machine PROFILE.toml")
    if sharing > machine.max_threads_per_core:
        raise InputError(
            f"layout.threads_per_core: {sharing} is above the max_threads_per_core of "
            f"{machine.name}, which is {machine.max_threads_per_core}"
        )
    if threads % sharing:
        raise InputError(f"layout.threads: {threads} is no multiple of threads_per_core, {sharing}")
    if machine.is_cluster and layout.cores_per_node > machine.cores_per_node:
        raise InputError(
            f"layout: {ranks} ranks of {threads} threads need {layout.cores_per_node} cores, "
            f"and a node of {machine.name} has {machine.cores_per_node}"
        )
    return layout


def _filled_in(value: Any, layout: Layout) -> Any:
    if isinstance(value, list):
        return [_filled_in(item, layout) for item in value]
    if isinstance(value, str):
        return PLACEHOLDER.sub(lambda match: str(getattr(layout, match[1])), value)
    return value
