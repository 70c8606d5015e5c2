"""Reads a resolved case, as config.toml holds it."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vlasotile._errors import InputError, ResultsError
from vlasotile._toml_text import parse_toml

SIDES = ("left", "right")

#: A line with a formula in quotes, and then the comment that gives its value.
_EVALUATED = re.compile(r'([\w-]+) = (?:"(?:[^"\\]|\\.)*"|[^"#])+# ([^"#]+)')


class FormulaValue:
    """A number that a formula gave.

    In a case that is run again, it stands for that formula
    under its own key, and for itself under any other.
    """

    key: str
    formula: str


class _WholeValue(FormulaValue, int):
    pass


class _RealValue(FormulaValue, float):
    pass


def _evaluated(key: str, written: Any, value: Any) -> Any:
    if isinstance(written, list):
        return [_evaluated(key, *pair) for pair in zip(written, value, strict=True)]
    if not isinstance(written, str):
        return written
    number = _WholeValue(value) if isinstance(value, int) else _RealValue(value)
    number.key, number.formula = key, written
    return number


def _section(tables: dict[str, Any], name: str) -> dict[str, Any] | None:
    for part in filter(None, name.split(".")):
        if not isinstance(tables.get(part), dict):
            return None
        tables = tables[part]
    return tables


class Config:
    """The case of a run. Raises ResultsError where the text is not as the program writes it."""

    def __init__(self, folder: Path, text: str | None = None) -> None:
        """`text` takes the place of the folder's config.toml."""
        self._path = folder / "config.toml"
        try:
            text = self._path.read_text(encoding="utf-8") if text is None else text
            self._text = text
            #: Shaped like the file, with a FormulaValue for each formula that is a constant.
            self.tables = parse_toml(text.encode(), self._path)
            self._take_values_from_comments(text)
        except (OSError, ValueError, TypeError, InputError) as error:
            raise self.unreadable(error) from error

    def _take_values_from_comments(self, text: str) -> None:
        name, section = "", self.tables
        for line in text.splitlines():
            if heading := re.fullmatch(r"\[([\w.]+)\]", line):
                name, section = heading[1], _section(self.tables, heading[1]) or {}
            elif (match := _EVALUATED.fullmatch(line)) and match[1] in section:
                try:
                    value = json.loads(match[2])
                except ValueError:
                    continue  # A user's own comment.
                section[match[1]] = _evaluated(f"{name}.{match[1]}", section[match[1]], value)

    def has(self, section: str, key: str | None = None) -> bool:
        found = _section(self.tables, section)
        return found is not None and (key is None or key in found)

    def value(self, section: str, key: str, default: Any = None) -> Any:
        """Return a key's value, or its formula's. Without a default the key must be there."""
        value = (_section(self.tables, section) or {}).get(key, default)
        if value is None:
            raise self.unreadable(f"it lacks {section}.{key}")
        return value

    def constant(self, section: str, key: str) -> float | None:
        """Return the value of a formula that is 0 by default, or None if it varies."""
        try:
            return float(self.value(section, key, 0))
        except (TypeError, ValueError):
            return None

    def axis(self, species: str | None = None) -> NDArray[np.float64]:
        """Return the cell centres in x, or in a species' v, with the program's own rounding."""
        section, prefix = (f"species.{species}", "v_") if species else ("space", "")
        low, high = map(float, self.value(section, f"{prefix}range"))
        points = int(self.value(section, f"{prefix}points"))
        return low + (np.arange(points, dtype=np.float64) + 0.5) * ((high - low) / points)

    @property
    def steps(self) -> int:
        """Where they follow from time.end, they are in a comment."""
        found = re.search(r"(?m)^# steps = (\d+)$", self._text)
        return int(found[1] if found else self.value("time", "steps"))

    @property
    def species(self) -> list[str]:
        return list(self.tables.get("species", {}))

    @property
    def has_walls(self) -> bool:
        return self.has("wall.left")

    @property
    def has_background_profile(self) -> bool:
        is_neutral = self.value("field", "background", "neutral") == "neutral"
        return not is_neutral and self.constant("field", "background") is None

    def unreadable(self, cause: Exception | str) -> ResultsError:
        return ResultsError(f"cannot read {self._path} as a run writes it: {cause}")


def config_if_readable(folder: Path) -> Config | None:
    """Return the case for a reader that can do without it."""
    try:
        return Config(folder)
    except ResultsError:
        return None
