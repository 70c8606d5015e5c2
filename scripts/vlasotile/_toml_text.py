"""Parses TOML as people save it, and names the remedy for a line that is not TOML.

The remedies are those that the program gives for a case file.
"""

import re
import sys
from pathlib import Path
from typing import Any

from vlasotile._errors import InputError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

#: The first pattern that is found in the line, without its comment, gives the remedy.
_REMEDIES = {
    "[\u201c\u201d\u201e\u2018\u2019]": 'replace the curly quotes with straight ones (")',
    "[\u2212\u2013\u2014]": "replace the dash with a plain -",
    r"[^\x00-\x7f]": "retype the line in ASCII: it holds a special character, perhaps an "
    "invisible space",
    "^```": "remove the ``` lines, which were copied with the text",
    "^(%|!|//)": "start a comment with #",
    "^[^=]*$": "write key = value or [section], and check the line before",
    "=$": "write a value after the =",
    r"=\s*[-+]?\d+,\d": "for a decimal comma write a point, as in 1.5",
    r"\\": "write the folders of a path with /, not with \\",
    ";$": "remove the ; at the end of the line",
    "[\"']": "check that its quotes and brackets pair up",
    "": 'write numbers as in 0.5 or 1e-3, and put a word in "quotes"',
}


def parse_toml(data: bytes, path: Path) -> dict[str, Any]:
    if b"\0" in data:
        raise InputError(f"{path}: the file is UTF-16 or binary; save it as UTF-8 text")
    try:
        text = re.sub("\r\n?", "\n", data.decode().lstrip("\ufeff"))
    except UnicodeDecodeError as error:
        line = len(re.split(b"\r\n?|\n", data[: error.start]))
        raise InputError(f"{path}:{line}: the line is not UTF-8; save it as UTF-8 text") from None
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML ({error}); {_remedy(text, str(error))}") from None


def _remedy(text: str, message: str) -> str:
    if re.search("overwrite|twice|[Dd]uplicate", message):
        return "give each key and section once"
    place = re.search(r"at line (\d+)", message)
    line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
    content = line.partition("#")[0].strip(" \t")
    return next(remedy for pattern, remedy in _REMEDIES.items() if re.search(pattern, content))
