"""Reads distribution functions from the openPMD files in snapshots/."""

import math
import re
import warnings
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from vlasotile._errors import ResultsError
from vlasotile._read.hdf5 import opened, read_points


@dataclass(frozen=True)
class Axis:
    """Evenly spaced points."""

    first: float
    spacing: float
    size: int

    def points(self) -> NDArray[np.float64]:
        """Return their coordinates."""
        return self.first + self.spacing * np.arange(self.size, dtype=np.float64)


@dataclass(frozen=True)
class Distribution:
    """One species' f[v, x]. The ranges are the outer edges of cells centred on its points."""

    species: str
    f: NDArray[np.float64]
    x_range: tuple[float, float]
    v_range: tuple[float, float]


@dataclass(frozen=True)
class Profiles:
    """What lies along x between two walls. Boltzmann electrons have the last density."""

    x: NDArray[np.float64]
    potential: NDArray[np.float64]
    densities: dict[str, NDArray[np.float64]]
    walls: list[tuple[float, float]]
    """x and phi of each."""


@dataclass(frozen=True)
class Snapshot:
    """Every species at one step."""

    step: int
    time: float
    distributions: list[Distribution]
    between_walls: Profiles | None = None


def snapshot_paths(folder: Path) -> dict[int, Path]:
    """Return the snapshot files of a run by step, earliest first."""
    paths = {}
    for path in (folder / "snapshots").glob("data_*.h5"):
        if match := re.fullmatch(r"data_(\d+)", path.stem):
            paths[int(match[1])] = path
    return dict(sorted(paths.items()))


def read_snapshot(path: Path, step: int, max_points: int) -> Snapshot:
    """Read with the least strides that leave at most max_points along each axis."""
    with opened(path) as file:
        iteration = file[f"data/{step}"]
        distributions = [
            _read_distribution(name.removesuffix("_f"), mesh, max_points)
            for name, mesh in iteration["meshes"].items()
            if name.endswith("_f")
        ]
        time = float(iteration.attrs["time"])
        return Snapshot(step, time, distributions, _read_profiles(iteration["meshes"]))


def read_last_snapshot(folder: Path, max_points: int) -> Snapshot | None:
    """Return the latest snapshot that can be read, and warn of later ones that cannot."""
    for step, path in reversed(snapshot_paths(folder).items()):
        try:
            return read_snapshot(path, step, max_points)
        except ResultsError as error:
            warnings.warn(str(error), stacklevel=2)
    return None


def mesh_axis(mesh: h5py.Dataset, axis: int) -> Axis:
    """Return the points along one axis of an openPMD mesh."""
    spacing = mesh.attrs["gridSpacing"][axis]
    first = mesh.attrs["gridGlobalOffset"][axis] + mesh.attrs["position"][axis] * spacing
    return Axis(float(first), float(spacing), mesh.shape[axis])


def _read_profiles(meshes: h5py.Group) -> Profiles | None:
    if "wallPosition" not in meshes.attrs:
        return None
    names = [name.removesuffix("_density") for name in meshes if name.endswith("_density")]
    names.sort(key=lambda name: name == "boltzmann")
    return Profiles(
        mesh_axis(meshes["phi"], 0).points(),
        meshes["phi"][...],
        {name: meshes[f"{name}_density"][...] for name in names},
        list(zip(meshes.attrs["wallPosition"], meshes.attrs["wallPotential"], strict=True)),
    )


def _read_distribution(species: str, mesh: h5py.Dataset, max_points: int) -> Distribution:
    strides = [math.ceil(points / max_points) for points in mesh.shape]
    f = read_points(mesh, [np.arange(0, n, by) for n, by in zip(mesh.shape, strides, strict=True)])

    def edges(axis: int) -> tuple[float, float]:
        whole = mesh_axis(mesh, axis)
        width = strides[axis] * whole.spacing
        return whole.first - width / 2, whole.first + (f.shape[axis] - 0.5) * width

    return Distribution(species, f, x_range=edges(1), v_range=edges(0))
