"""The exceptions that bad input raises."""

from pathlib import Path


class InputError(Exception):
    """Bad input, found before any run starts. The message gives the cause and the remedy."""


class ResultsError(Exception):
    """A folder or file does not hold results that can be read. The message names it."""


class NothingToPlotError(ResultsError):
    """The run wrote none of the files that a picture is made from."""


def require_folder(folder: Path) -> Path:
    """Return the path, or raise ResultsError if it is not a folder."""
    if not folder.is_dir():
        cause = "is not a folder" if folder.exists() else "does not exist"
        raise ResultsError(f"{folder} {cause}; give the output folder of a run")
    return folder
