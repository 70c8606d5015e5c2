"""Writes an initial f that is an array or a function into a file that the program reads."""

import hashlib
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from vlasotile._errors import InputError
from vlasotile._read.config import Config, config_if_readable

_FILE_NAMES = f"initial-*-{'[0-9a-f]' * 12}.h5"


def is_array_or_function(value: Any) -> bool:
    is_array = hasattr(value, "__array__") and np.ndim(value) > 0
    return is_array or callable(value) or isinstance(value, list | tuple)


def is_own_initial_file(path: Path) -> bool:
    return path.match(_FILE_NAMES)


def own_initial_files(folder: Path) -> dict[str, Path]:
    """Return by species those that a run has in its folder, even if that has been moved."""
    named = _files_named_in(folder).items()
    files = {
        name: folder.absolute() / path.name for name, path in named if is_own_initial_file(path)
    }
    return {name: path for name, path in files.items() if path.is_file()}


def write_initial(folder: Path, species: str, f: Any, config: Config, *, restart: bool) -> Path:
    """Write f into `folder`, and return the path for `initial_file`.

    A Path is that of an earlier run's file, which is copied so that each run has its own. The name
    holds a hash of the values. So no earlier run's file is overwritten, and the program refuses a
    restart with another f.
    """
    partial = folder.absolute() / f"initial-{os.getpid()}-{threading.get_ident()}.partial"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if isinstance(f, Path):
            shutil.copyfile(f, partial)
        name = f.name if isinstance(f, Path) else _write_array(partial, species, f, config)
        path = partial.replace(partial.with_name(name))
    except OSError as error:
        raise InputError(f"cannot put the initial f of {species} into {folder}: {error}") from error
    finally:
        with suppress(OSError):
            partial.unlink()
    # A folder that has been moved still names the old path, which a restart must give again.
    named = _files_named_in(folder).get(species) if restart else None
    return named if named and named.name == name else path


def _write_array(path: Path, species: str, f: Any, config: Config) -> str:
    """Return the name that the file is to have."""
    key = f"species.{species}.initial"
    x, v = config.axis(), config.axis(species)
    values = _evaluated(key, f, x, v) if callable(f) else _real_array(key, f)
    labels = ("v", "x") if callable(f) else tuple(map(str, getattr(f, "dims", ())))
    if not labels and values.shape != (len(v), len(x)):
        raise InputError(
            f"{key}: the array has the shape {values.shape}, but the grid needs "
            f"(v_points, points) = {(len(v), len(x))}"
        )
    with h5py.File(path, "w", locking=False) as file:
        array = file.create_dataset(f"{species}_f", data=values)
        # With a DataArray's names and coordinates, the program checks its order and its grid.
        for dimension, label in zip(array.dims, labels, strict=False):
            dimension.label = label
            if label in getattr(f, "coords", ()):
                dimension.attach_scale(file.create_dataset(label, data=f[label].to_numpy()))
    digest = hashlib.sha256(repr(labels).encode())
    digest.update(values.data)
    return f"initial-{species}-{digest.hexdigest()[:12]}.h5"


@contextmanager
def tidy_initial_files(folder: Path) -> Iterator[None]:
    """Afterwards remove those of a refused run, and those of the run that has been replaced."""
    existed, before = folder.exists(), set(folder.glob(_FILE_NAMES))
    named_before = {path.name for path in _files_named_in(folder).values()}
    try:
        yield
    finally:
        named = {path.name for path in _files_named_in(folder).values()}
        for path in folder.glob(_FILE_NAMES):
            if path.name not in named and (path not in before or path.name in named_before):
                path.unlink(missing_ok=True)
        if not existed:
            with suppress(OSError):
                folder.rmdir()


def _files_named_in(folder: Path) -> dict[str, Path]:
    config = config_if_readable(folder)
    if config is None:
        return {}
    return {
        name: Path(config.value(f"species.{name}", "initial_file", "")) for name in config.species
    }


def _evaluated(
    key: str, f: Any, x: NDArray[np.float64], v: NDArray[np.float64]
) -> NDArray[np.float64]:
    # Views of the whole shape cost no memory, and let f index one of them with a mask of the other.
    arguments = (np.broadcast_to(axis, (len(v), len(x))) for axis in (x, v[:, np.newaxis]))
    values = _real_array(key, f(*arguments))
    if values.shape not in ((len(v), len(x)), (len(v), 1), (1, len(x)), (1,)):
        raise InputError(
            f"{key}: the function returned the shape {values.shape}; f(x, v) must return that of "
            f"its arguments, {(len(v), len(x))}"
        )
    return np.ascontiguousarray(np.broadcast_to(values, (len(v), len(x))))


def _real_array(key: str, values: Any) -> NDArray[np.float64]:
    if np.ma.is_masked(values):
        raise InputError(f"{key}: f has masked elements; give them values with .filled(0)")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{key}: f is no array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        found = "None" if values is None else f"of type {array.dtype}"
        raise InputError(f"{key}: f is {found}; it must be real numbers")
    return np.ascontiguousarray(array, dtype=np.float64)
