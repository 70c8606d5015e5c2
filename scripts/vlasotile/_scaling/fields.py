"""Reads the TOML of studies and machine profiles, and refuses what they must not hold."""

import difflib
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from vlasotile._errors import InputError
from vlasotile._toml_text import parse_toml

#: Takes a value and the place that it stands at; returns the clean value or raises InputError.
Check = Callable[[Any, str], Any]

MAX_FILE_BYTES = 2**20


def as_toml(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def refusal(where: str, expected: str, value: Any) -> InputError:
    return InputError(f"{where}: expected {expected}, not {as_toml(value)}")


def suggestion(word: str, known: Iterable[str]) -> str:
    names = list(known)
    nearest = difflib.get_close_matches(word.lower(), names, n=1)
    return f'did you mean "{nearest[0]}"?' if nearest else f"there are {', '.join(names)}"


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} has over {MAX_FILE_BYTES} bytes; name a study or profile")
    return parse_toml(data, path)


def read_file(path: Path, checks: Mapping[str, Check], required: Iterable[str]) -> dict[str, Any]:
    """Return the checked keys of a file, but for `format`."""
    content = read_toml(path)
    if _number(version := content.pop("format", 1)) != 1:
        raise refusal(f"{path}: format", "1, the only format that this version reads", version)
    return checked_keys(content, f"{path}: ", checks, required)


def checked_keys(
    table: Mapping[str, Any], prefix: str, checks: Mapping[str, Check], required: Iterable[str] = ()
) -> dict[str, Any]:
    for key in table:
        if key not in checks:
            raise InputError(f"{prefix}{key}: unknown key; {suggestion(key, checks)}")
    for key in required:
        if key not in table:
            raise InputError(f"{prefix}{key}: this key is required")
    return {key: checks[key](value, prefix + key) for key, value in table.items()}


def section(value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise refusal(where, "a section", value)
    return value


def flattened(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the values of nested tables, with their dotted keys."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}", item) for inner, item in flattened(value))
        else:
            yield key, value


def _number(value: Any) -> float:
    """Return a number, which as in a case file may be in quotes; NaN for anything else."""
    if isinstance(value, str) and is_numeral(value):
        value = float(value)
    return float(value) if type(value) in (int, float) and abs(value) < 1e300 else math.nan


def is_numeral(word: str) -> bool:
    return re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", word.strip()) is not None


def count(value: Any, where: str) -> int:
    number = _number(value)
    if not 1 <= number <= 10**6 or number != int(number):
        raise refusal(where, "a whole number from 1 to 1000000", value)
    return int(number)


def positive(value: Any, where: str) -> float:
    if not _number(value) > 0:
        raise refusal(where, "a number above 0", value)
    return _number(value)


def at_least(lowest: float) -> Check:
    def check(value: Any, where: str) -> float:
        if not _number(value) >= lowest:
            raise refusal(where, f"a number that is {lowest} or more", value)
        return _number(value)

    return check


def text(value: Any, where: str) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise refusal(where, "a string", value)
    return value


def choice(*names: str) -> Check:
    def check(value: Any, where: str) -> str:
        word = text(value, where).strip().lower().replace("_", "-")
        if word not in names:
            raise InputError(f"{where}: unknown value {as_toml(value)}; {suggestion(word, names)}")
        return word

    return check


def variables(value: Any, where: str, check: Check) -> dict[str, Any]:
    """Return a section of environment variables, each of whose values passes the check."""
    for name in section(value, where):
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise refusal(where, "the name of an environment variable", name)
        for start, owner in _RESERVED_VARIABLES.items():
            if name.startswith(start):
                raise InputError(f"{where}.{name}: a study sets this through {owner}")
    return {name: check(item, f"{where}.{name}") for name, item in value.items()}


def variable_value(value: Any, where: str) -> str:
    return as_toml(value) if type(value) in (bool, int, float) else text(value, where)


_RESERVED_VARIABLES = {
    "OMP_NUM_THREADS": "layout.threads",
    "VLASOTILE_NETWORK_": "[network]",
    "VLASOTILE_EMULATED_": "[emulate]",
}
