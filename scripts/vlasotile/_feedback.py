"""What a user of the Python interface sees: progress bars, warnings, and remedies in its terms."""

from __future__ import annotations

import re
import shutil
import sys
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NoReturn

from vlasotile._errors import VlasotileWarning

if TYPE_CHECKING:
    from tqdm import tqdm


#: The options of a bar that counts runs, with the fractions of those that still go on.
RUNS_BAR = {"bar_format": "{l_bar}{bar}| {n:.1f}/{total} runs [{elapsed}<{remaining}]"}


def progress_bar(shown: bool | None, **options: Any) -> tqdm[NoReturn]:
    """Return a bar of plain text. If `shown` is None, only a terminal or a notebook gets one."""
    from tqdm import tqdm

    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    in_notebook = hasattr(shell, "kernel")
    if shown is None:
        shown = in_notebook or (sys.stderr is not None and sys.stderr.isatty())
    # A notebook shows standard error in red.
    file = sys.stdout if in_notebook else sys.stderr
    # On a terminal that reports no size, tqdm would draw nothing.
    size = {"ncols": min(shutil.get_terminal_size().columns or 80, 100) - 1, "nrows": 24}
    options |= size | {"miniters": 0, "smoothing": 0, "mininterval": 0.2}
    return tqdm(file=file, disable=not shown, **options)


def in_python_terms(message: str) -> str:
    """Replace the options that a message recommends by the keywords that do the same."""
    message = re.sub(r"--(restart|overwrite)\b", r"\1=True", message)
    return re.sub(r"--(output|mode)\b( (?=\d))?", r"\1=", message)


def warn(messages: Iterable[str]) -> None:
    """Issue each message as a warning from the line that called the package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("vlasotile."):
        level, frame = level + 1, frame.f_back
    for message in messages:
        warnings.warn(in_python_terms(message), VlasotileWarning, stacklevel=level)
