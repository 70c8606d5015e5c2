"""A folder for results that nobody has named a place for."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import Any


class TemporaryFolder:
    """A new folder, which is removed with the last reference to this object or when Python ends."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="vlasotile-"))
        self._removal = weakref.finalize(self, _remove, self.path, os.getpid())

    def keep(self) -> None:
        """Leave the folder on the disk for good."""
        self._removal.detach()

    def __deepcopy__(self, memo: dict[int, Any]) -> TemporaryFolder:
        return self

    def __reduce__(self) -> tuple[type[Path], tuple[Path]]:
        # A pickled Run may be read by another process, or after this one has ended.
        self.keep()
        return Path, (self.path,)


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked process has a copy of the object.
        shutil.rmtree(path, ignore_errors=True)
