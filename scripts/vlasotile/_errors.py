"""The exceptions and the warning of the package."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vlasotile._run import Run


class InputError(Exception):
    """Bad input, found before any run starts. The message gives the cause and the remedy."""


class RunError(Exception):
    """The program could not be started, or failed. The message gives the cause.

    `run` holds what was written until then, or is None.
    """

    def __init__(self, message: str, run: Run | None = None) -> None:
        super().__init__(message)
        self.run = run


class Interrupted(KeyboardInterrupt):
    """An interrupt has stopped the work. The message says how to go on.

    `run` holds the results so far of `vlasotile.run`, or is None.
    """

    def __init__(self, message: str, run: Run | None = None) -> None:
        super().__init__(message)
        self.run = run


class ResultsError(Exception):
    """A folder or file does not hold results that can be read. The message names it."""


class NothingToPlotError(ResultsError):
    """The run wrote none of the files that a picture is made from."""


class UnreadableFileError(ResultsError):
    """An HDF5 file is damaged, or cannot be opened."""


class NoFitError(Exception):
    """A mode shows no wave that can be trusted. The message says why."""


class NoRootError(Exception):
    """The dispersion relation has no root that can be trusted. The message says why."""


class VlasotileWarning(UserWarning):
    """A warning of the program, or a doubt about a fit or a root."""


def require_folder(folder: Path) -> Path:
    """Return the path, or raise ResultsError if it is not a folder."""
    if not folder.is_dir():
        cause = "is not a folder" if folder.exists() else "does not exist"
        raise ResultsError(f"{folder} {cause}; give the output folder of a run")
    return folder
