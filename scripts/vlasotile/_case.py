"""Turns a case and its overrides, as Python gives them, into arguments of the program."""

from __future__ import annotations

import copy
import json
import os
import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from vlasotile._errors import InputError
from vlasotile._initial import (
    is_array_or_function,
    is_own_initial_file,
    own_initial_files,
    write_initial,
)
from vlasotile._job import Ending, JobPool, share_machine
from vlasotile._programs import Programs
from vlasotile._read.config import Config, FormulaValue
from vlasotile._temporary import TemporaryFolder

#: The path of a TOML file, or a dict of the same shape.
CaseLike = str | os.PathLike[str] | Mapping[str, Any]
Overrides = Mapping[str, Any]

_INITIAL_KEY = re.compile(r"species\.(\w+)\.initial(_file)?")


def flattened(tables: Mapping[str, Any], section: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each value with its dotted key. Dotted keys and nested dicts may be mixed."""
    for name, value in tables.items():
        key = f"{section}{name}"
        if not re.fullmatch(r"\w[\w-]*(\.[\w-]+)*", key, re.ASCII):
            raise InputError(f'{key!r} is no key; write one such as "time.dt", in ASCII')
        if isinstance(value, Mapping) and value:
            yield from flattened(value, f"{key}.")
        else:
            yield key, value


def toml_value(key: str, value: Any) -> str:
    """Return the value as a case file would hold it."""
    if isinstance(value, FormulaValue) and value.key == key:
        value = value.formula
    elif hasattr(value, "__array__") and np.ndim(value) <= 1:
        value = np.asarray(value).tolist()
    if isinstance(value, str | os.PathLike):
        return json.dumps(os.fspath(value), ensure_ascii=False)
    if isinstance(value, bool | int | float):
        return repr(value).lower()
    if isinstance(value, list | tuple):
        return f"[{','.join(toml_value(key, item) for item in value)}]"
    if isinstance(value, Mapping) and not value:
        return "{}"
    remedy = "give a number, a formula or a word as a string, a bool, or a list of them"
    if is_array_or_function(value):
        remedy = "write a formula; only a species' initial may be an array or a function"
    raise InputError(f"{key}: a case cannot hold a {type(value).__name__}; {remedy}")


def override_text(key: str, value: Any) -> str:
    """Return what follows KEY= on the command line. A string stands there as it is."""
    return value if isinstance(value, str) and value else toml_value(key, value)


class Case:
    """A case with its overrides, and the program that is to run it."""

    def __init__(self, case: CaseLike, programs: Programs) -> None:
        self.programs = programs
        self._overrides: list[str] = []
        #: By species, an initial f that is an array, a function, or an earlier run's file.
        self._initial: dict[str, Any] = {}
        self._scratch: TemporaryFolder | None = None
        if isinstance(case, Mapping):
            self._scratch = TemporaryFolder()
            self.file = self._scratch.path / "case.toml"
            self.file.write_text("".join(self._lines_of(case)) or "format = 1\n", encoding="utf-8")
        elif isinstance(case, str | os.PathLike):
            path = Path(case).expanduser()
            # The folder of a run stands for its case.
            self.file = path / "config.toml" if (path / "config.toml").is_file() else path
            if self.file.name == "config.toml":
                self._initial |= own_initial_files(self.file.parent)
        else:
            raise InputError(f"a case is a path or a dict, not a {type(case).__name__}")

    def _lines_of(self, tables: Mapping[str, Any]) -> Iterator[str]:
        for key, value in flattened(tables):
            initial = _INITIAL_KEY.fullmatch(key)
            if initial and not initial[2] and is_array_or_function(value):
                self._initial[initial[1]] = value
                value = "0"  # Until an override names its file.
            elif initial and initial[2] and isinstance(value, str | os.PathLike):
                value = Path(value).expanduser().absolute()
                if is_own_initial_file(value):
                    self._initial[initial[1]] = value
            yield f"{key} = {toml_value(key, value)}\n"

    def overridden(self, overrides: Overrides | None) -> Case:
        """Return this case with further overrides, which win over the earlier ones."""
        if not isinstance(overrides, Mapping | None):
            raise InputError('overrides are a dict, such as {"time.dt": 0.05}')
        changed = copy.copy(self)
        changed._overrides, changed._initial = list(self._overrides), dict(self._initial)
        for key, value in flattened(overrides or {}):
            if initial := _INITIAL_KEY.fullmatch(key):
                changed._initial.pop(initial[1], None)
            if initial and not initial[2] and is_array_or_function(value):
                changed._initial[initial[1]] = value
            else:
                changed._overrides.append(f"{key}={override_text(key, value)}")
        return changed

    def without_outputs(self) -> Case:
        """Return the same physics, with diagnostics.csv as its only result."""
        outputs = {"output": {"snapshot_every": 0}, "checkpoint": {"enabled": False}}
        bare = Case(self.resolved().tables | outputs, self.programs)
        bare._initial = dict(self._initial)
        return bare

    def has_function(self, species: str) -> bool:
        return callable(self._initial.get(species))

    def arguments(self, folder: Path, *, restart: bool = False) -> list[str]:
        """Return the case file and its overrides. Arrays and functions become files in `folder`."""
        if not self._initial:
            return self._arguments_with({})
        write = partial(write_initial, folder, config=self.resolved(), restart=restart)
        return self._arguments_with({name: write(name, f) for name, f in self._initial.items()})

    def resolved(self) -> Config:
        """Return the case with defaults and the values of formulas. Raises InputError."""
        # The program does not open the initial files for this, so they need not be written.
        words = self._arguments_with(dict.fromkeys(self._initial, Path("unwritten")))
        return Config(self.file.parent, self.ask([*words, "--print-case"]).printed)

    def write_start(self, folder: Path, outputs: Overrides) -> list[str]:
        """Write the row of step 0 and these `outputs` of it, and return the warnings."""
        start = self.without_outputs().overridden({"time.steps": 0, **outputs})
        ending = self.ask([*start.arguments(folder), f"--output={folder}", "--quiet"])
        return [self.reworded(warning) for warning in ending.warnings]

    def ask(self, arguments: list[str]) -> Ending:
        """Run the program on one rank, and raise the error that it ends with."""
        with JobPool(self.programs, share_machine(1)) as pool:
            ((_, ending),) = pool.run({None: lambda: arguments})
        if ending.status != 0:
            raise ending.exception(self.reworded(ending.cause))
        return ending

    def reworded(self, message: str) -> str:
        """Return a message of the program without the files that a dict or an array became."""
        for name in self._initial:
            file = (
                rf"command line: (species\.{name}\.initial)_file: (/{name}_f in )?.*?-\w{{12}}\.h5"
            )
            message = re.sub(rf"^{file}", r"\1", message)
        if not self._scratch:
            return message
        return re.sub(rf"{re.escape(str(self.file))}(:\d+)?", "the case", message)

    def _arguments_with(self, initial_files: Mapping[str, Path]) -> list[str]:
        words = [str(self.file.absolute() if str(self.file)[0] == "-" else self.file)]
        words += self._overrides
        for name, path in initial_files.items():
            section = f"species.{name}"
            words += [f"{section}.initial_file={toml_value(section, path)}"]
            words += [f'{section}.initial_dataset=""']
        return words
