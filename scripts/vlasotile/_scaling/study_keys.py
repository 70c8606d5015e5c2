"""The keys of a study file, and what each may hold."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from vlasotile._errors import InputError
from vlasotile._scaling import fields
from vlasotile._scaling.fields import Check
from vlasotile._scaling.point import shown

Table = dict[str, Any]
Axes = dict[str, list[Any]]

A_RANK_FOR_EACH_CORE = "cores"
PLACEHOLDER = re.compile(r"\{(nodes|ranks|cores)\}")
#: In a table of [vary]: the node counts that it is for.
ON_NODES = "on_nodes"
RICHARD_REPORT = "richard-2018"
GRANULARITY_REPORT = "granularity"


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
    is_word = isinstance(value, str) and not fields.is_numeral(value)
    check = fields.choice(A_RANK_FOR_EACH_CORE) if is_word else fields.count
    return check(value, where)


def _overrides(value: Any, where: str) -> Table:
    """Return the keys of a case with their values, which the program's dry run will check."""
    overrides: Table = {}
    for key, item in fields.flattened(fields.section(value, where)):
        if not re.fullmatch(r"[A-Za-z]\w*(\.[\w-]+)+", key):
            raise fields.refusal(where, "a key of the case, such as parallel.variant", key)
        if key in overrides:
            raise InputError(f"{where}.{key}: this key is given twice")
        if (start := key.partition(".")[0]) in SECTIONS_WITH_AXES:
            raise InputError(f"{where}.{key}: this is no key of a case; put it under [{start}]")
        overrides[key] = item
    return overrides


def _varied_overrides(value: Any, where: str) -> Axes:
    overrides = dict(value)
    nodes = overrides.pop(ON_NODES, None)
    as_axis = _axis(lambda item, _: item)
    axes = {key: as_axis(of, f"{where}.{key}") for key, of in _overrides(overrides, where).items()}
    if nodes is not None:
        axes[ON_NODES] = [_axis(fields.count)(nodes, f"{where}.{ON_NODES}")]
    return axes


def _baseline(value: Any, where: str) -> dict[str, str]:
    return {key: shown(item) for key, item in fields.flattened(fields.section(value, where))}


def _growing_overrides(value: Any, where: str) -> Table:
    overrides = _overrides(value, where)
    for key, item in overrides.items():
        if not PLACEHOLDER.search(fields.as_toml(item)):
            expected = 'a formula with {nodes}, {ranks} or {cores}, such as "1024*{nodes}"'
            raise fields.refusal(f"{where}.{key}", expected, item)
    return overrides


_NETWORK_CHECKS: dict[str, Check] = {
    "latency": fields.at_least(0),
    "bandwidth": fields.at_least(1),
    "delays": fields.choice("halo", "all"),
    "seconds_per_call": fields.at_least(0),
    "seconds_per_receive": fields.at_least(0),
}
_EMULATOR_CHECKS: dict[str, Check] = {
    "slowdown": fields.count,
    "seconds_per_point": fields.positive,
    **{
        f"seconds_per_{thing}": fields.at_least(0)
        for thing in ("copy", "task", "dependence", "round", "solve")
    },
}
#: Those through which the two sections reach the ranks.
EMULATION_VARIABLES = (
    *(f"VLASOTILE_NETWORK_{key.upper()}" for key in _NETWORK_CHECKS),
    *(f"VLASOTILE_EMULATED_{key.upper()}" for key in (*_EMULATOR_CHECKS, "machine_ranks")),
)

#: The last varies fastest.
SECTIONS_WITH_AXES = ("emulate", "network", "environment", "vary", "layout")

CHECKS: dict[str, Check] = {
    "case": fields.text,
    "repeats": fields.count,
    "timeout_minutes": fields.positive,
    "timeout_node_minutes": fields.at_least(0),
    "timed_steps": fields.choice("all", "traced"),
    "baseline": _baseline,
    "report": fields.choice(RICHARD_REPORT, GRANULARITY_REPORT),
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
    "network": _section_of(_NETWORK_CHECKS, "latency"),
    "emulate": _section_of({"ranks": fields.count, **_EMULATOR_CHECKS}, "seconds_per_point"),
}

#: Those of a file that only lists other studies.
SUITE_CHECKS: dict[str, Check] = {"studies": _axis(fields.text), "report": CHECKS["report"]}
