"""Reads the values of config.toml."""

import configparser
import json
import re
from pathlib import Path
from typing import Any

from vlasotile._errors import ResultsError

SIDES = ("left", "right")


class Config:
    """The case of a run. Raises ResultsError where the file is not as a run writes it."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "config.toml"
        # A formula's value is in the comment after it, which a TOML reader would drop.
        self._parser = configparser.ConfigParser(interpolation=None, strict=False)
        self._parser.optionxform = str  # type: ignore[assignment, method-assign]
        try:
            self._parser.read_string("[top]\n" + self._path.read_text(encoding="utf-8"))
        except (OSError, ValueError, configparser.Error) as error:
            raise self.unreadable(error) from error

    def has(self, section: str, key: str | None = None) -> bool:
        return section in self._parser and (key is None or key in self._parser[section])

    def value(self, section: str, key: str, default: Any = None) -> Any:
        """Return a key's value, or its formula's. Without a default the key must be there."""
        if default is not None and not self.has(section, key):
            return default
        try:
            return json.loads(self._parser[section][key].rpartition("#")[2])
        except (KeyError, ValueError) as error:
            raise self.unreadable(error) from error

    def constant(self, section: str, key: str) -> float | None:
        """Return the value of a formula that is 0 by default, or None if it varies."""
        try:
            return float(self.value(section, key, 0))
        except ValueError:
            return None

    @property
    def species(self) -> list[str]:
        found = (re.fullmatch(r"species\.([^.]+)", section) for section in self._parser)
        return [match[1] for match in found if match]

    @property
    def has_walls(self) -> bool:
        return self.has("wall.left")

    @property
    def has_background_profile(self) -> bool:
        is_neutral = self.value("field", "background", "neutral") == "neutral"
        return not is_neutral and self.constant("field", "background") is None

    def unreadable(self, error: Exception) -> ResultsError:
        return ResultsError(f"cannot read {self._path} as a run writes it: {error}")


def config_if_readable(folder: Path) -> Config | None:
    """Return the case for a picture, which can do without it."""
    try:
        return Config(folder)
    except ResultsError:
        return None
