"""The machine that a study runs on: this one, or the Slurm cluster of a profile."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vlasotile._errors import InputError
from vlasotile._launch import usable_cores
from vlasotile._scaling import fields

_LAYOUT_OPTIONS = (
    "--nodes",
    "--ntasks",
    "--ntasks-per-node",
    "--cpus-per-task",
    "--threads-per-core",
    "--hint",
)


@dataclass(frozen=True)
class Machine:
    name: str
    uses_slurm: bool
    cores_per_node: int
    max_threads_per_core: int = 1
    ranks_per_node: int = 1
    sbatch: tuple[str, ...] = ()
    srun: tuple[str, ...] = ()
    setup: str = ""
    environment: dict[str, str] = field(default_factory=dict)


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
        "setup": fields.text,
        "environment": lambda value, where: fields.variables(value, where, fields.variable_value),
    }
    return Machine(path.stem, True, **fields.read_file(path, checks, ["cores_per_node"]))


def _options(value: Any, where: str) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise fields.refusal(where, 'a list of options such as ["--account=abc"]', value)
    for option in value:
        if not re.fullmatch(r"--[a-z][a-z-]*(=[^\r\n]*)?", fields.text(option, where)):
            raise fields.refusal(where, 'one long option on one line, as "--account=abc"', option)
        if (name := option.partition("=")[0]) in _LAYOUT_OPTIONS:
            raise InputError(f"{where}: leave out {name}, which follows from the study's [layout]")
    return tuple(value)
