"""Sets what Richard, Latu and Bigot (2018) found beside the runs of some studies."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from vlasotile._cells import markdown_table, markdown_text
from vlasotile._scaling.analysis import Row, at_largest_slowdown, grouped
from vlasotile._scaling.intervals import Estimate
from vlasotile._scaling.tables import overhead_note, provenance_note

#: A ratio nearer to 1 counts as level, however little the runs scatter.
_LEVEL = 0.01
_PUBLISHED_STEPS = 1000


@dataclass(frozen=True)
class Setting:
    variant: str
    decomposition: str = "blocks"
    reduction: str = "separate"
    threads_per_core: int = 1
    tile: tuple[int, ...] = (64, 64)

    def __str__(self) -> str:
        extras = {
            f" on {self.decomposition}": self.variant == "task-taskloop",
            ", merged": self.reduction == "merged" and self.variant.startswith("task-"),
            ", 2 threads a core": self.threads_per_core == 2,
            f", tiles of {self.tile[0]} x {self.tile[1]}": self.tile != (64, 64),
        }
        return self.variant + "".join(text for text, applies in extras.items() if applies)


_BLOCKING = Setting("blocking-forloop")
_LOOP_INIT = Setting("forloop-init", "strips")
_LOOP = Setting("forloop-last")
_TASK_INIT = Setting("task-init", "strips")
_INTERLEAVED = Setting("task-interleaved", "strips")
_TASKLOOP_STRIPS = Setting("task-taskloop", "strips")
_TASKLOOP = Setting("task-taskloop")
_ORDERED = Setting("task-ordered")
_FUNNELED = Setting("task-funneled")
_TASK = Setting("task-last")
_PERSISTENT = Setting("persistent", reduction="columns")

#: Section 5: single runs on Frioul, by nodes.
_PUBLISHED_SECONDS = {
    16: {
        _LOOP_INIT: 20.21,
        _TASK_INIT: 26.03,
        _INTERLEAVED: 25.48,
        _TASKLOOP_STRIPS: 22.45,
        _LOOP: 10.73,
        _TASKLOOP: 10.87,
    },
    32: {_LOOP: 6.37, _TASKLOOP: 6.45, _ORDERED: 6.31, _FUNNELED: 6.10, _TASK: 6.03},
}
_REDUCTION_SHARE_ON_128_NODES = 0.47

#: The fewest and the most nodes that were run.
Nodes = Literal["few", "many"]


@dataclass(frozen=True)
class Finding:
    """The time under `new` over that under `old`."""

    section: str
    new: Setting
    old: Setting
    nodes: int | Nodes
    #: On KNL, and then on Skylake if that is published. Empty if the paper only says "faster".
    published: tuple[float, ...]
    #: The emulated costs were chosen to give this ratio at the paper's tile cost.
    is_fitted: bool = False
    #: For a finding without a figure: -1 if `new` is faster, and 1 if it is slower.
    side: int = -1


def _rung(section: str, new: Setting, old: Setting, nodes: int, is_fitted: bool = False) -> Finding:
    seconds = _PUBLISHED_SECONDS[nodes]
    return Finding(section, new, old, nodes, (seconds[new] / seconds[old],), is_fitted)


def _two_a_core(setting: Setting, nodes: Nodes, published: float) -> Finding:
    return Finding("6.3", replace(setting, threads_per_core=2), setting, nodes, (published,))


# The paper's "x% faster" is taken as a ratio of times of 1 + x/100.
_FINDINGS = (
    _rung("5.1.1", _TASK_INIT, _LOOP_INIT, 16, is_fitted=True),
    _rung("5.1.2", _INTERLEAVED, _TASK_INIT, 16, is_fitted=True),
    _rung("5.1.3", _TASKLOOP_STRIPS, _INTERLEAVED, 16, is_fitted=True),
    _rung("5.1.4", _LOOP, _LOOP_INIT, 16, is_fitted=True),
    _rung("5.1.4", _TASKLOOP, _TASKLOOP_STRIPS, 16),
    _rung("5.1.4", _TASKLOOP, _LOOP, 16),
    _rung("5.1.4", _TASKLOOP, _LOOP, 32),
    _rung("5.1.5", _ORDERED, _TASKLOOP, 32),
    _rung("5.1.5", _ORDERED, _LOOP, 32),
    _rung("5.1.6", _FUNNELED, _ORDERED, 32),
    Finding("5.1.6", replace(_FUNNELED, reduction="merged"), _FUNNELED, 32, (1,), is_fitted=True),
    _rung("5.1.7", _TASK, _FUNNELED, 32),
    _rung("5.1.7", _TASK, _LOOP, 32),
    Finding("6.2", _TASK, _LOOP, "few", (1.12, 1.08)),
    Finding("6.2", _TASK, _LOOP, "many", (1 / 1.18, 1 / 1.11)),
    Finding("6.2", _TASK, _BLOCKING, "many", (1 / 1.67, 1 / 1.38)),
    Finding("6.2", _LOOP, _BLOCKING, "many", ()),
    Finding("6.2", _LOOP, _LOOP_INIT, "many", ()),
    Finding("6.2", _TASK, _TASK_INIT, "many", ()),
    Finding(
        "6.3", replace(_TASK, tile=(256, 256)), replace(_TASK, tile=(32, 32)), "many", (), side=1
    ),
    _two_a_core(_LOOP, "few", 1 / 1.23),
    _two_a_core(_TASK, "few", 1 / 1.27),
    _two_a_core(_LOOP, "many", 1),
    _two_a_core(_TASK, "many", 1),
)

#: The rows of one study under one set of emulated costs, by their setting and nodes.
Runs = dict[tuple[Setting, int], Row]


def richard_report(rows_of_studies: Sequence[list[Row]]) -> str:
    columns = _columns(rows_of_studies)
    every_row = [row for rows in rows_of_studies for row in rows]
    is_emulated = any(row.point.emulate for row in every_row)
    # On a cluster, a row without runs shows what is still to come.
    listed = [
        finding
        for finding in _FINDINGS
        if not is_emulated or any(_ratio(finding, studies) for studies in columns.values())
    ]
    left_out = len(_FINDINGS) - len(listed)
    blocks = [
        "# Beside Richard, Latu and Bigot (2018)",
        "Ratios of times, with their 95% intervals. Published pairs are for KNL and Skylake; those "
        "of section 6 are the most that the paper saw, and stand beside our fewest or most nodes. "
        f"A finding shows if our ratio is on its side of 1, beyond the noise and by {_LEVEL:.0%}; "
        "weakly, if by under half as much as on KNL."
        + " The emulated costs were fitted to the rows marked †."
        * is_emulated,
        markdown_table(
            ["section", "ratio", "nodes", "published", *columns],
            [
                *(_cells(of, columns, is_emulated) for of in listed),
                _reduction(columns, is_emulated),
            ],
        ),
        f"{left_out} more of the paper's ratios were not emulated." * (left_out > 0),
        f"Seconds for {_PUBLISHED_STEPS} steps:",
        markdown_table(["nodes", "variant", "published", *columns], _times(columns)),
        *_best_tiles(columns),
        overhead_note(every_row),
        provenance_note(every_row),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _columns(rows_of_studies: Sequence[list[Row]]) -> dict[str, list[Runs]]:
    """Return the runs of each study, by the kind of machine."""
    columns: dict[str, list[Runs]] = {}
    for rows in rows_of_studies:
        usable = [row for row in at_largest_slowdown(rows) if row.values("decomposition")]
        usable = [row for row in usable if row.point.overrides.get("field.solver") != "local"]
        for label, of_kind in grouped(usable, _label).items():
            runs = {(_setting(row), row.point.layout.nodes): row for row in of_kind}
            columns.setdefault(label, []).append(runs)
    return columns


def _label(row: Row) -> str:
    if cost := row.point.emulate.get("seconds_per_point"):
        return f"emulated, {cost * 64 * 64 * 1e6:.0f} µs a tile"
    return row.kind


def _setting(row: Row) -> Setting:
    summary = next(result.summary for result in row.results if result.summary)
    # What the reduction of `persistent` comes to depends on the layout.
    reduction = "columns" if summary["variant"] == "persistent" else summary["reduction"]
    per_core, tile = row.point.layout.threads_per_core, tuple(summary["tile"])
    return Setting(summary["variant"], summary["decomposition"], reduction, per_core, tile)


def _ratio(finding: Finding, studies: list[Runs]) -> tuple[int, Estimate] | None:
    """Both times come from one study, and so from one job's nodes."""

    def counts_in(runs: Runs) -> list[int]:
        both = [n for of, n in runs if of == finding.new and (finding.old, n) in runs]
        return [n for n in both if finding.nodes in (n, "few", "many")]

    runs = max(studies, key=lambda of: len(counts_in(of)))
    counts = counts_in(runs)
    # One count of nodes is neither few nor many.
    if len(counts) < (1 if isinstance(finding.nodes, int) else 2):
        return None
    nodes = min(counts) if finding.nodes == "few" else max(counts)
    return nodes, runs[finding.new, nodes].over(runs[finding.old, nodes])


def _verdict(finding: Finding, ratio: Estimate) -> str:
    if ratio.interval is None:
        return "too few runs"
    side = ratio.side if abs(ratio.value - 1) >= _LEVEL else 0
    published = finding.published[0] if finding.published else None
    if published == 1:
        return "shows" if side == 0 else "does not show"
    if side == 0:
        return "does not show" if ratio.side or _is_level(ratio) else "within noise"
    if side != (finding.side if published is None else math.copysign(1, published - 1)):
        return "reversed"
    is_weak = published and abs(math.log(ratio.value)) < abs(math.log(published)) / 2
    return "shows weakly" if is_weak else "shows"


def _is_level(ratio: Estimate) -> bool:
    return all(abs(end - 1) < _LEVEL for end in ratio.interval or ())


def _cells(finding: Finding, columns: dict[str, list[Runs]], is_emulated: bool) -> list[str]:
    found = [_ratio(finding, studies) for studies in columns.values()]
    counts = {str(ratio[0]) for ratio in found if ratio}
    published = ", ".join(f"{ratio:.3f}" for ratio in finding.published)
    return [
        finding.section,
        f"{finding.new} / {finding.old}" + " †" * (finding.is_fitted and is_emulated),
        " or ".join(sorted(counts)) or str(finding.nodes),
        published or ("below 1" if finding.side < 0 else "above 1"),
        *(f"{of[1]:.3f}: {_verdict(finding, of[1])}" if of else "not run" for of in found),
    ]


def _first(studies: list[Runs], setting: Setting, nodes: int) -> Row | None:
    return next((runs[setting, nodes] for runs in studies if (setting, nodes) in runs), None)


def _reduction(columns: dict[str, list[Runs]], is_emulated: bool) -> list[str]:
    rows = (_first(studies, _TASK, 128) for studies in columns.values())
    return [
        "6.2",
        "the reduction's share under task-last" + " †" * is_emulated,
        "128",
        f"{_REDUCTION_SHARE_ON_128_NODES:.2f}",
        *(f"{row.mean('reduction_share'):.2f}" if row else "not run" for row in rows),
    ]


def _times(columns: dict[str, list[Runs]]) -> Iterator[list[str]]:
    settings = [_BLOCKING, *_PUBLISHED_SECONDS[16], _ORDERED, _FUNNELED, _TASK, _PERSISTENT]
    counts = {nodes for studies in columns.values() for runs in studies for _, nodes in runs}
    for nodes in sorted(counts | set(_PUBLISHED_SECONDS)):
        for setting in settings:
            published = _PUBLISHED_SECONDS.get(nodes, {}).get(setting)
            rows = [_first(studies, setting, nodes) for studies in columns.values()]
            if published or any(rows):
                ours = [
                    row and row.seconds * _PUBLISHED_STEPS / row.values("steps")[0] for row in rows
                ]
                seconds = [f"{of:.2f}" if of else "" for of in (published, *ours)]
                yield [str(nodes), str(setting), *seconds]


def _best_tiles(columns: dict[str, list[Runs]]) -> Iterator[str]:
    for label, studies in columns.items():
        for runs in (runs for runs in studies if len({of.tile for of, _ in runs}) > 1):
            best = (
                "{} x {} on {}".format(*min(keys, key=lambda key: runs[key].seconds)[0].tile, nodes)
                for nodes, keys in sorted(grouped(runs, lambda key: key[1]).items())
            )
            yield markdown_text(
                "Section 6.3 finds that the best tile depends on the nodes. The shortest medians "
                f"({label}) are with {', '.join(best)}."
            )
