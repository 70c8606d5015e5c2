"""Variables of xarray whose values are read when they are used."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing

from vlasotile._read.hdf5 import Indices

Reader = Callable[[Sequence[Indices]], NDArray[np.float64]]
"""Takes at least one index along each axis, and returns the values at all their combinations."""


def lazy_variable(sizes: dict[str, int], read: Reader, owner: object = None) -> xr.Variable:
    """Return a variable with these dimensions. It stays unread while parts of it are selected.

    It holds on to `owner`, such as the temporary folder that it reads from.
    """
    array = _OnDisk(tuple(sizes.values()), read, owner)
    return xr.Variable(tuple(sizes), indexing.LazilyIndexedArray(array))


class _OnDisk(BackendArray):
    def __init__(self, shape: tuple[int, ...], read: Reader, owner: object) -> None:
        self.shape = shape
        self.dtype = np.dtype(np.float64)
        self._read = read
        self._owner = owner

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.OUTER
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._select)

    def _select(self, key: tuple[Any, ...]) -> NDArray[np.float64]:
        axes = [np.arange(size)[part] for size, part in zip(self.shape, key, strict=True)]
        shape = [axis.size for axis in axes if axis.ndim]
        if 0 in shape:
            return np.empty(shape)
        return self._read([np.atleast_1d(axis) for axis in axes]).reshape(shape)
