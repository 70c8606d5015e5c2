"""Reads distribution functions from the openPMD files in snapshots/."""

import re
import warnings
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from vlasotile._arrays import Reals
from vlasotile._errors import NothingToPlotError, ResultsError, UnreadableFileError
from vlasotile._read.hdf5 import opened, read_points
from vlasotile._read.zoom import Distribution, StoredDistribution, Zoom

_WHOLE = Zoom()


@dataclass(frozen=True)
class Axis:
    """Evenly spaced points."""

    first: float
    spacing: float
    size: int

    def points(self) -> Reals:
        """Return their coordinates."""
        return self.first + self.spacing * np.arange(self.size, dtype=np.float64)


@dataclass(frozen=True)
class Profiles:
    """What lies along x. Boltzmann electrons have the last density."""

    x: Reals
    field: Reals
    potential: Reals
    densities: dict[str, Reals]
    walls: list[tuple[float, float]]
    """x and phi of each; none in a periodic box."""


@dataclass(frozen=True)
class Snapshot:
    """Every species at one step."""

    step: int
    time: float
    distributions: list[Distribution]
    profiles: Profiles

    @property
    def when(self) -> str:
        return f"t = {self.time:g} (step {self.step})"


def snapshot_paths(folder: Path) -> dict[int, Path]:
    """Return the snapshot files of a run by step, earliest first."""
    paths = {}
    for path in (folder / "snapshots").glob("data_*.h5"):
        if match := re.fullmatch(r"data_(\d+)", path.stem):
            paths[int(match[1])] = path
    return dict(sorted(paths.items()))


def snapshot_times(folder: Path) -> list[tuple[Path, int, float]]:
    """Return the path, the step and the time of each snapshot, and warn of any that is damaged."""
    found = []
    for step, path in snapshot_paths(folder).items():
        try:
            with opened(path) as file:
                found.append((path, step, float(file[f"data/{step}"].attrs["time"])))
        except ResultsError as error:
            warnings.warn(str(error), stacklevel=2)
    return found


def nearest_time(times: Reals, wanted: float | None) -> int:
    """Return the index of the nearest time, or of the latest. Warns if it is out of reach."""
    if wanted is None:
        return int(np.argmax(times))
    slack = 1e-9 * np.abs(times).max()
    if not times.min() - slack <= wanted <= times.max() + slack:
        span = f"from t = {times.min():g} to {times.max():g}"
        warnings.warn(f"t = {wanted:g} is outside the results, which go {span}", stacklevel=2)
    return int(np.argmin(np.abs(times - wanted)))


def read_snapshot(path: Path, step: int, max_points: int, zoom: Zoom = _WHOLE) -> Snapshot:
    """Read with the least strides that leave at most max_points along each axis."""

    def read(mesh: h5py.Dataset, *parts: slice) -> Reals:
        return read_points(
            mesh, [np.arange(n)[at] for n, at in zip(mesh.shape, parts, strict=True)]
        )

    with opened(path) as file:
        iteration = file[f"data/{step}"]
        stored = [
            StoredDistribution(
                name.removesuffix("_f"),
                mesh_axis(mesh, 0).points(),
                mesh_axis(mesh, 1).points(),
                partial(read, mesh),
            )
            for name, mesh in iteration["meshes"].items()
            if name.endswith("_f")
        ]
        time = float(iteration.attrs["time"])
        return Snapshot(step, time, zoom.read(stored, max_points), _profiles(iteration["meshes"]))


def read_nearest_snapshot(
    folder: Path, max_points: int, zoom: Zoom = _WHOLE, time: float | None = None
) -> Snapshot | None:
    """Return the snapshot nearest to `time`, or the latest, and warn of any that is damaged."""
    if time is not None:
        if not (found := snapshot_times(folder)):
            return None
        path, step, _ = found[nearest_time(np.array([at for _, _, at in found]), time)]
        return read_snapshot(path, step, max_points, zoom)
    for step, path in reversed(snapshot_paths(folder).items()):
        try:
            return read_snapshot(path, step, max_points, zoom)
        except UnreadableFileError as error:
            warnings.warn(str(error), stacklevel=2)
    return None


def require_snapshot(folder: Path, max_points: int, zoom: Zoom, time: float | None) -> Snapshot:
    if snapshot := read_nearest_snapshot(folder, max_points, zoom, time):
        return snapshot
    raise NothingToPlotError(f"{folder} holds no snapshot; set output.snapshot_every")


def read_profiles(path: Path, step: int) -> Profiles:
    with opened(path) as file:
        return _profiles(file[f"data/{step}/meshes"])


def mesh_axis(mesh: h5py.Dataset, axis: int) -> Axis:
    """Return the points along one axis of an openPMD mesh."""
    spacing = mesh.attrs["gridSpacing"][axis]
    first = mesh.attrs["gridGlobalOffset"][axis] + mesh.attrs["position"][axis] * spacing
    return Axis(float(first), float(spacing), mesh.shape[axis])


def _profiles(meshes: h5py.Group) -> Profiles:
    names = [name.removesuffix("_density") for name in meshes if name.endswith("_density")]
    names.sort(key=lambda name: name == "boltzmann")
    walls = (meshes.attrs.get(name, ()) for name in ("wallPosition", "wallPotential"))
    return Profiles(
        mesh_axis(meshes["phi"], 0).points(),
        meshes["E/x"][...],
        meshes["phi"][...],
        {name: meshes[f"{name}_density"][...] for name in names},
        list(zip(*walls, strict=True)),
    )
