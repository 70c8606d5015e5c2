"""Pictures of how f moves from snapshot to snapshot."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from vlasotile._errors import NothingToPlotError
from vlasotile._figures.layout import MAX_POINTS_PER_AXIS, panel_grid, save_picture, set_heading
from vlasotile._figures.phase_space import (
    draw_phase_space,
    draw_signed,
    largest_magnitude,
    perturbation,
)
from vlasotile._read.snapshots import Distribution
from vlasotile._run import Run, load

if TYPE_CHECKING:
    import xarray as xr

MAX_FRAMES = 200
FRAME_DPI = 80
FRAME_POINTS_PER_AXIS = 512


def plot_change(folder: str | os.PathLike[str]) -> Path:
    """Write change.png: each species' last snapshot less the initial one, and its mean over x.

    Returns its path. Raises ResultsError unless the run has a snapshot of step 0 and a later one.
    """
    return save_picture(change_figure(load(folder)), Path(folder) / "change.png")


def plot_animation(folder: str | os.PathLike[str]) -> Path:
    """Write animation.gif: each species' f, whole and less its mean over x, snapshot by snapshot.

    Returns its path. Raises ResultsError unless the run has two snapshots or more.
    """
    run = load(folder)
    snapshots = _at_least_two(run, "an animation")
    count = min(snapshots.sizes["time"], MAX_FRAMES)
    chosen = np.linspace(0, snapshots.sizes["time"] - 1, count).round().astype(int)
    frames = map(_rendered, animation_frames(run, snapshots.isel(time=chosen)))
    milliseconds = int(np.clip(5000 / count, 60, 500))
    path = Path(folder) / "animation.gif"
    next(frames).save(path, save_all=True, append_images=frames, duration=milliseconds, loop=0)
    return path


def change_figure(run: Run) -> Figure:
    """Return a figure with a row for each species."""
    snapshots = _at_least_two(run, "the change of f")
    if snapshots["step"][0] != 0:
        raise NothingToPlotError(
            f"{run.folder} holds no snapshot of step 0; set output.snapshot_every from the start"
        )
    first, last = (_distributions(snapshots.isel(time=at), MAX_POINTS_PER_AXIS) for at in (0, -1))
    figure, panels = panel_grid(len(last))
    for (left, right), before, after in zip(panels, first, last, strict=True):
        with np.errstate(invalid="ignore", over="ignore"):
            change = replace(after, f=after.f - before.f)
            mean = change.f.mean(axis=1)
        draw_signed(left, change, "$f - f_0$")
        right.plot(np.linspace(*change.v_range, 2 * len(mean) + 1)[1::2], mean, linewidth=1.2)
        right.set(title=rf"{change.species}: $\langle f - f_0 \rangle_x$", xlabel="$v$")
        right.ticklabel_format(axis="y", scilimits=(-2, 3), useMathText=True)
        right.grid(alpha=0.25)
    set_heading(figure, f"{run.folder.resolve().name}: change of f by {_when(snapshots, -1)}")
    return figure


def animation_frames(run: Run, snapshots: xr.Dataset) -> Iterator[Figure]:
    """Yield one figure again and again, showing each snapshot on the same colour scales."""
    times = range(snapshots.sizes["time"])

    def read(at: int) -> list[Distribution]:
        return _distributions(snapshots.isel(time=at), FRAME_POINTS_PER_AXIS)

    def images_of(at: int) -> list[Distribution]:
        return [image for whole in read(at) for image in (whole, perturbation(whole))]

    first = read(0)
    figure, panels = panel_grid(len(first))
    figure.set_dpi(FRAME_DPI)
    draw_phase_space(panels, first)
    images = [axes.images[0] for axes in panels.flat]
    limits = np.max([[largest_magnitude(each.f, 0) for each in images_of(at)] for at in times], 0)
    for image, limit in zip(images, np.where(limits > 0, limits, 1), strict=True):
        image.set_clim(-limit if image.get_clim()[0] < 0 else 0, limit)
    for at in times:
        for image, shown in zip(images, images_of(at), strict=True):
            image.set_data(shown.f)
        set_heading(figure, f"{run.folder.resolve().name}: {_when(snapshots, at)}")
        yield figure
        figure.set_layout_engine("none")  # The panels stay where the first frame put them.


def _at_least_two(run: Run, picture: str) -> xr.Dataset:
    if run.snapshots.sizes["time"] < 2:
        raise NothingToPlotError(
            f"{run.folder} holds one snapshot, and {picture} needs two; "
            "wait for the next, or lower output.snapshot_every"
        )
    return run.snapshots


def _when(snapshots: xr.Dataset, at: int) -> str:
    return f"t = {float(snapshots['time'][at]):g} (step {int(snapshots['step'][at])})"


def _distributions(snapshot: xr.Dataset, max_points: int) -> list[Distribution]:
    distributions = []
    for name, whole in snapshot.items():
        if whole.ndim == 2:
            f = whole.thin({axis: math.ceil(n / max_points) for axis, n in whole.sizes.items()})
            v_range, x_range = (_outer_edges(f[axis]) for axis in f.dims)
            species = str(name).removesuffix("_f")
            distributions.append(Distribution(species, f.to_numpy(), x_range, v_range))
    return distributions


def _outer_edges(centres: xr.DataArray) -> tuple[float, float]:
    half = float(centres[1] - centres[0]) / 2 if centres.size > 1 else 0.5
    return float(centres[0]) - half, float(centres[-1]) + half


def _rendered(figure: Figure) -> Image.Image:
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    # A GIF has 256 colours. The default choice of them neglects the rare ends of a colour scale.
    return (
        Image.frombytes("RGBA", size, pixels)
        .convert("RGB")
        .quantize(method=Image.Quantize.MAXCOVERAGE)
    )
