"""Reads the snapshots of a run as one lazy dataset."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from vlasotile._errors import NothingToPlotError, ResultsError
from vlasotile._read.config import config_if_readable
from vlasotile._read.coordinates import on_grid, tidy_times
from vlasotile._read.hdf5 import Indices, opened, read_points
from vlasotile._read.lazy import lazy_variable
from vlasotile._read.snapshots import Axis, mesh_axis, snapshot_paths


@dataclass(frozen=True)
class _Header:
    """What a snapshot holds, but for the values."""

    path: Path
    step: int
    time: float
    axes: dict[str, Axis]
    species: dict[str, dict[str, float]]
    """The charge and mass of each."""
    has_boltzmann_density: bool


def open_snapshots(folder: Path, owner: object = None) -> xr.Dataset:
    """Return every snapshot that can be read, on the points that all of them have.

    `owner` is that of `lazy_variable`.
    """
    headers = []
    for step, path in snapshot_paths(folder).items():
        try:
            headers.append(_read_header(path, step))
        except ResultsError as error:
            warnings.warn(str(error), stacklevel=2)
    if not headers:
        raise NothingToPlotError(f"{folder} holds no snapshot; set output.snapshot_every")
    for header in headers:
        if header.species != headers[0].species:
            raise ResultsError(f"{header.path} and {headers[0].path} hold different species")
    if any(header.axes != headers[0].axes for header in headers):
        warnings.warn(
            f"the snapshots in {folder} differ in output.snapshot_stride, "
            "so only the points that all of them have are used",
            stacklevel=2,
        )
    return _series(folder, headers, owner)


def open_snapshot(folder: Path, step: int, owner: object = None) -> xr.Dataset:
    """Return one snapshot, on all its points."""
    paths = snapshot_paths(folder)
    if step not in paths:
        hint = "set output.snapshot_every"
        if paths:
            hint = f"the nearest is of step {min(paths, key=lambda other: abs(other - step))}"
        raise ResultsError(f"{folder} holds no snapshot of step {step}; {hint}")
    return _series(folder, [_read_header(paths[step], step)], owner).isel(time=0)


def _read_header(path: Path, step: int) -> _Header:
    axes, species = {}, {}
    with opened(path) as file:
        iteration = file[f"data/{step}"]
        for name, mesh in iteration["meshes"].items():
            if name.endswith("_f"):
                owner = name.removesuffix("_f")
                axes.update({f"{owner}_v": mesh_axis(mesh, 0), "x": mesh_axis(mesh, 1)})
                species[owner] = {key: float(mesh.attrs[key]) for key in ("charge", "mass")}
        has_boltzmann_density = "boltzmann_density" in iteration["meshes"]
        time = float(iteration.attrs["time"])
        return _Header(path.absolute(), step, time, axes, species, has_boltzmann_density)


def _series(folder: Path, headers: list[_Header], owner: object) -> xr.Dataset:
    first = headers[0]
    strides = {
        name: _strides_to_shared_points([header.axes[name] for header in headers])
        for name in first.axes
    }
    points = {name: axis.points()[:: strides[name][0]] for name, axis in first.axes.items()}
    if (config := config_if_readable(folder)) and set(config.species) == first.species.keys():
        grids = {"x": config.axis(), **{f"{name}_v": config.axis(name) for name in first.species}}
        points = {name: on_grid(values, grids[name]) for name, values in points.items()}

    def variable(mesh: str, *dimensions: str) -> xr.Variable:
        sizes = {"time": len(headers), **{name: len(points[name]) for name in dimensions}}
        read = partial(_read_mesh, headers, mesh, {name: strides[name] for name in dimensions})
        return lazy_variable(sizes, read, owner)

    variables = {"E": variable("E/x", "x"), "phi": variable("phi", "x")}
    for species, attributes in first.species.items():
        variables[f"{species}_f"] = variable(f"{species}_f", f"{species}_v", "x")
        variables[f"{species}_f"].attrs = attributes
        variables[f"{species}_density"] = variable(f"{species}_density", "x")
    if first.has_boltzmann_density:
        variables["boltzmann_density"] = variable("boltzmann_density", "x")
    times = tidy_times([header.time for header in headers], folder)
    steps = [header.step for header in headers]
    return xr.Dataset(variables, {"time": times, "step": ("time", steps), **points})


def _strides_to_shared_points(axes: list[Axis]) -> list[int]:
    """Each axis keeps points 0, n, 2n, ... of the grid, so all have the common multiples."""
    ratios = [Fraction(axis.spacing / axes[0].spacing).limit_denominator() for axis in axes]
    shared = math.lcm(*(ratio.numerator for ratio in ratios))
    return [int(shared / ratio) for ratio in ratios]


def _read_mesh(
    headers: list[_Header], mesh: str, strides: dict[str, list[int]], axes: Sequence[Indices]
) -> NDArray[np.float64]:
    def read(index: int) -> NDArray[np.float64]:
        header = headers[index]
        if _read_header(header.path, header.step) != header:
            raise ResultsError(f"{header.path} has been replaced; load the run again")
        own = [axis * by[index] for axis, by in zip(axes[1:], strides.values(), strict=True)]
        with opened(header.path) as file:
            return read_points(file[f"data/{header.step}/meshes/{mesh}"], own)

    if len(axes[0]) == 1:  # Spares a copy of what may be a large part of the memory.
        return read(axes[0][0])[np.newaxis]
    values = np.empty([len(axis) for axis in axes])
    for place, index in enumerate(axes[0]):
        values[place] = read(index)
    return values
