"""The keys of a scan and their values, which are text, just as the program gets them."""

import hashlib
import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import numpy as np

from vlasotile._case import flattened, override_text
from vlasotile._errors import InputError

_MAX_RUNS = 10_000
_FORMS = "KEY=FIRST:LAST:COUNT or KEY=A,B,C"
#: A file's name may have 255 bytes.
_LONGEST_NAME = 160

#: One run's value of each key.
Values = tuple[str, ...]


@dataclass(frozen=True)
class Sweep:
    """The values of each scanned key. The last key varies fastest."""

    axes: dict[str, list[str]]

    def __post_init__(self) -> None:
        for key, values in self.axes.items():
            if len(set(values)) < len(values):
                raise InputError(f"{key} repeats a value; give each once")
        count = math.prod(map(len, self.axes.values()))
        if not self.axes or not 1 <= count <= _MAX_RUNS:
            raise InputError(f"a scan needs a key or more, and from 1 to {_MAX_RUNS} runs")

    def points(self) -> list[Values]:
        return list(itertools.product(*self.axes.values()))

    def overrides(self, values: Values) -> dict[str, str]:
        return dict(zip(self.axes, values, strict=True))

    def label(self, values: Values) -> str:
        return " ".join(f"{key}={value}" for key, value in self.overrides(values).items())

    def folder_name(self, values: Values) -> str:
        """Such as k=0.35,time.dt=0.1, with what a file's name cannot hold escaped as in a URL."""
        name = ",".join(
            f"{key.removeprefix('constants.')}={quote(value, safe='+')}"
            for key, value in self.overrides(values).items()
        )
        if len(name) <= _LONGEST_NAME:
            return name
        return f"{name[: _LONGEST_NAME - 13]}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"


def sweep_of(values: Mapping[str, Iterable[Any]]) -> Sweep:
    """Return the sweep of a dict such as {"constants.k": [0.3, 0.4]}."""
    example = 'as in {"constants.k": [0.3, 0.4]}'
    if not isinstance(values, Mapping):
        raise InputError(f"a scan needs a dict of keys and their values, {example}")
    axes = {}
    for key, each in flattened(values):
        if isinstance(each, str | Mapping) or not np.iterable(each):
            raise InputError(f"{key}: give a list to scan, {example}, or move it to `overrides`")
        items = list(each)
        if any(callable(item) or getattr(item, "ndim", 0) > 1 for item in items):
            raise InputError(
                f"{key}: a scan cannot name arrays or functions; scan a formula's constant"
            )
        axes[key] = _without_rounding_errors([_tidy(override_text(key, item)) for item in items])
    return Sweep(axes)


def _without_rounding_errors(texts: list[str]) -> list[str]:
    """Give the values of numpy.linspace the digits that FIRST:LAST:COUNT would."""
    numbers = np.array([number_in(text) for text in texts], dtype=np.float64)
    if not 2 < len(texts) <= _MAX_RUNS or np.isnan(numbers).any():
        return texts
    even = _evenly_spaced(f"{texts[0]}:{texts[-1]}:{len(texts)}")
    miss = np.abs(np.array(even, dtype=np.float64) - numbers).max()
    return even if miss <= 1e-14 * np.abs(numbers).max() else texts


def parse_sweep(overrides: Sequence[tuple[str, str]]) -> tuple[Sweep, list[tuple[str, str]]]:
    """Return the overrides that have several values, and the others."""
    axes: dict[str, list[str]] = {}
    fixed: list[tuple[str, str]] = []
    for key, text in overrides:
        try:
            values = values_in(text)
        except InputError as error:
            raise InputError(f"{key}={text}: {error}") from None
        if key in axes or (len(values) > 1 and key in dict(fixed)):
            raise InputError(f"{key} is scanned, and so must be given once, as {_FORMS}")
        if len(values) > 1:
            axes[key] = values
        else:
            fixed.append((key, text))
    if not axes:
        raise InputError(f"give a key to scan, as {_FORMS}")
    return Sweep(axes), fixed


def values_in(text: str) -> list[str]:
    """Split FIRST:LAST:COUNT or A,B,C. Commas in brackets or quotes, and c ? a : b, stay."""
    items, depth = [""], 0
    for token in re.findall(r""""[^"]*"|'[^']*'|.""", text, re.S):
        depth += (token in "([") - (token in ")]")
        if token == "," and depth == 0:
            items.append("")
        else:
            items[-1] += token
    if not all(item.strip() for item in items):
        raise InputError(f"a value is missing; use {_FORMS}")
    if any(re.fullmatch(r"[^?\"'(\[]*:[^?]*", item) for item in items):
        return _evenly_spaced(text)
    return [_tidy(item.strip()) for item in items]


def number_in(text: str) -> float | None:
    """Return the value of a plain, finite number."""
    is_plain = re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", text, re.I | re.A)
    return float(text) if is_plain and math.isfinite(float(text)) else None


def _tidy(text: str) -> str:
    number = number_in(text)
    return text if number is None else f"{number + 0.0:.15g}"


def _evenly_spaced(text: str) -> list[str]:
    match [number_in(part.strip()) for part in text.split(":")]:
        case [float(first), float(last), float(count)] if count in range(2, _MAX_RUNS + 1):
            # Rounded to the scale of the ends, so that a range through zero meets it exactly.
            digits = 13 - math.floor(math.log10(max(abs(first), abs(last)) or 1))
            numbers = np.linspace(first, last, int(count)).tolist()
            return [_tidy(repr(round(number, digits))) for number in numbers]
    raise InputError(f"use {_FORMS}; a range has plain numbers, and COUNT 2 to {_MAX_RUNS}")
