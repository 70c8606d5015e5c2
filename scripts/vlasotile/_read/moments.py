"""Reads the density, the mean velocity, the temperature and the mean over x of each species."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from vlasotile._arrays import Reals
from vlasotile._errors import ResultsError
from vlasotile._read.config import Config
from vlasotile._read.hdf5 import opened
from vlasotile._read.snapshots import mesh_axis

_VALUES_PER_READ = 2**20


@dataclass(frozen=True)
class Moments:
    """Of one species at one time. The velocity and the temperature are NaN in a vacuum."""

    x: Reals
    density: Reals
    velocity: Reals
    temperature: Reals
    v: Reals
    mean_f: Reals


def field_times(folder: Path) -> Reals:
    """Return the times of the whole rows of fields.h5; none if there is no such file."""
    if not (folder / "fields.h5").exists():
        return np.empty(0)
    with opened(folder / "fields.h5") as file:
        time = file["time"][...]
    # A row's time is written last, and is NaN until then.
    return np.asarray(time[np.logical_and.accumulate(np.isfinite(time))])


def field_times_if_readable(folder: Path) -> Reals:
    """The same for a picture that can do with snapshots: a damaged file gives a warning."""
    try:
        return field_times(folder)
    except ResultsError as error:
        warnings.warn(str(error), stacklevel=2)
        return np.empty(0)


def moments_of_fields(folder: Path, row: int) -> dict[str, Moments]:
    """The velocity of a species without charge is NaN, since the file holds only its current."""
    config = Config(folder)
    moments = {}
    with opened(folder / "fields.h5") as file, np.errstate(all="ignore"):
        for name in config.species:
            density, current, temperature, mean_f = (
                file[f"{name}_{part}"][row]
                for part in ("density", "current", "temperature", "mean_f")
            )
            velocity = current / (config.value(f"species.{name}", "charge") * density)
            velocity[np.isnan(temperature)] = np.nan
            x, v = file["x"][...], file[f"{name}_v"][...]
            moments[name] = Moments(x, density, velocity, temperature, v, mean_f)
    return moments


def moments_of_snapshot(path: Path, step: int) -> dict[str, Moments]:
    """Under a stride in v, all but the density are sums over the points that were kept."""
    with opened(path) as file:
        meshes = file[f"data/{step}/meshes"]
        names = [name.removesuffix("_f") for name in meshes if name.endswith("_f")]
        if not names:
            raise ResultsError(f"{path} holds no distribution")
        return {name: _moments(meshes[f"{name}_f"], meshes[f"{name}_density"]) for name in names}


@np.errstate(all="ignore")
def _moments(mesh: h5py.Dataset, density: h5py.Dataset) -> Moments:
    v, x = mesh_axis(mesh, 0).points(), mesh_axis(mesh, 1).points()
    middle = v.mean()
    powers = (v - middle) ** np.arange(3)[:, np.newaxis]
    sums, mean_f = np.zeros((3, len(x))), np.empty(len(v))
    # A few rows at a time, so that memory stays small.
    rows = max(1, _VALUES_PER_READ // len(x))
    for band in (slice(first, first + rows) for first in range(0, len(v), rows)):
        f = mesh[band]
        sums += powers[:, band] @ f
        mean_f[band] = f.mean(axis=1)
    drift = sums[1] / sums[0]
    variance = sums[2] / sums[0] - drift**2
    # The rule of fields.h5: near a vacuum, the moments are the interpolation's ringing.
    peak = sums[0].max()
    least = max(0, 1e-6 * peak, min(-3 * sums[0].min(), 1e-2 * peak))
    known = np.where((sums[0] > least) & (variance >= 0), 1, np.nan)
    temperature = mesh.attrs["mass"] * variance
    return Moments(x, density[...], known * (middle + drift), known * temperature, v, mean_f)
