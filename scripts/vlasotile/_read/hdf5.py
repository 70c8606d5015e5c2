"""Opens the HDF5 files of a run, and reads chosen points of their arrays."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from vlasotile._errors import UnreadableFileError

Indices = NDArray[np.intp]


@contextmanager
def opened(path: Path) -> Iterator[h5py.File]:
    """Open a file for reading. A fault within the block becomes a ResultsError that names it."""
    # Through a plain stream, HDF5 takes no lock, which Lustre and NFS may refuse. Nor does it clash
    # with another h5py.File that has this path open, or read 64 kB around each value.
    try:
        with path.open("rb", buffering=0) as stream, h5py.File(stream, "r") as file:
            yield file
    except (OSError, KeyError) as error:
        raise UnreadableFileError(f"cannot read {path}: {error}") from error


def read_points(dataset: h5py.Dataset, axes: Sequence[Indices]) -> NDArray[np.float64]:
    """Return dataset[np.ix_(*axes)], for one or two axes that are not empty."""
    spans = tuple(slice(axis.min(), axis.max() + 1) for axis in axes)
    if all(np.all(np.diff(axis) == 1) for axis in axes):
        return np.asarray(dataset[spans], dtype=np.float64)
    # A row at a time: HDF5 is slow to gather single values, and memory stays small.
    values = np.empty([len(axis) for axis in axes])
    columns = axes[-1] - spans[-1].start
    for place in np.ndindex(values.shape[:-1]):
        row = [axes[0][index] for index in place]
        values[place] = dataset[(*row, spans[-1])][columns]
    return values
