"""The machine that a study runs on: this one, or the cluster of a profile."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vlasotile._errors import InputError
from vlasotile._resources import usable_cores
from vlasotile._scaling import fields

_LAYOUT_OPTIONS = (
    "--nodes",
    "--ntasks",
    "--ntasks-per-node",
    "--cpus-per-task",
    "--threads-per-core",
    "--hint",
)
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Machine:
    name: str
    is_cluster: bool
    cores_per_node: int
    max_threads_per_core: int = 1
    ranks_per_node: int = 1
    sbatch: tuple[str, ...] = ()
    srun: tuple[str, ...] = ()
    #: These three are commands with placeholders. Slurm's serve where they are empty.
    launcher: tuple[str, ...] = ()
    submit: tuple[str, ...] = ()
    queue: tuple[str, ...] = ()
    setup: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    profile: Path | None = None


def this_machine() -> Machine:
    try:
        model = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.M)
    except OSError:
        model = None
    return Machine(model[1] if model else "this machine", False, usable_cores())


def load_machine(path: Path) -> Machine:
    checks: dict[str, fields.Check] = {
        "cores_per_node": fields.count,
        "max_threads_per_core": fields.count,
        "ranks_per_node": fields.count,
        "sbatch": _options,
        "srun": _options,
        "launcher": _command(
            "nodes", "ranks", "ranks_per_node", "threads", "threads_per_core", "cores_per_rank"
        ),
        "submit": _command("job", "nodes", "ranks_per_node", "minutes", "hh_mm_ss"),
        "queue": _command("user"),
        "setup": fields.text,
        "environment": lambda value, where: fields.variables(value, where, fields.variable_value),
    }
    keys = fields.read_file(path, checks, ["cores_per_node"])
    for options, command in (("srun", "launcher"), ("sbatch", "submit")):
        if keys.get(options) and command in keys:
            raise InputError(f"{path}: {options}: `{command}` takes its place; move them there")
    if ("submit" in keys) != ("queue" in keys):
        raise InputError(f"{path}: give both `submit` and `queue`, or neither for Slurm")
    return Machine(path.stem, True, profile=path, **keys)


def filled_in(command: Iterable[str], values: Mapping[str, object]) -> list[str]:
    return [_PLACEHOLDER.sub(lambda found: str(values[found[1]]), word) for word in command]


def _command(*placeholders: str) -> fields.Check:
    def check(value: Any, where: str) -> tuple[str, ...]:
        if not isinstance(value, list) or not value:
            raise fields.refusal(where, 'a list of words such as ["qstat", "-u", "{user}"]', value)
        for word in value:
            for name in _PLACEHOLDER.findall(fields.text(word, where)):
                if name not in placeholders:
                    advice = fields.suggestion(name, placeholders)
                    raise InputError(f"{where}: unknown placeholder {{{name}}}; {advice}")
        return tuple(value)

    return check


def _options(value: Any, where: str) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise fields.refusal(where, 'a list of options such as ["--account=abc"]', value)
    for option in value:
        if not re.fullmatch(r"--[a-z][a-z-]*(=[^\r\n]*)?", fields.text(option, where)):
            raise fields.refusal(where, 'one long option on one line, as "--account=abc"', option)
        if (name := option.partition("=")[0]) in _LAYOUT_OPTIONS:
            raise InputError(f"{where}: leave out {name}, which follows from the study's [layout]")
    return tuple(value)
