"""Pictures of how f moves from snapshot to snapshot."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from vlasotile._arrays import Reals
from vlasotile._errors import NothingToPlotError, require_folder
from vlasotile._figures.layout import (
    MAX_POINTS_PER_AXIS,
    drawable_unit,
    evenly_chosen,
    panel_grid,
    save_picture,
    set_heading,
)
from vlasotile._figures.phase_space import (
    draw_distribution,
    draw_signed,
    largest_magnitude,
    perturbation,
)
from vlasotile._read.snapshots import nearest_time
from vlasotile._read.zoom import (
    Distribution,
    Range,
    StoredDistribution,
    Zoom,
    check_view,
    points_within,
)

if TYPE_CHECKING:
    import xarray as xr

MAX_FRAMES = 200
FRAME_DPI = 80
FRAME_POINTS_PER_AXIS = 512


def plot_change(folder: str | os.PathLike[str]) -> Path:
    """Write change.png: each species' last snapshot less the initial one, and its mean over x.

    Returns its path. Raises ResultsError unless the run has a snapshot of step 0 and a later one.
    """
    return save_picture(change_figure(Path(folder)), Path(folder) / "change.png")


def plot_animation(
    folder: str | os.PathLike[str],
    *,
    log: bool = False,
    x_range: Range | None = None,
    v_range: Range | None = None,
    t_range: Range | None = None,
    species: str | None = None,
) -> Path:
    """Write animation.gif: each species' f, whole and less its mean over x, snapshot by snapshot.

    The options are those of `Run.figure`. Returns its path. Raises ResultsError unless the run has
    two snapshots or more.
    """
    check_view({"x_range": x_range, "v_range": v_range, "t_range": t_range})
    snapshots = _at_least_two(Path(folder), "an animation")
    snapshots = snapshots.isel(time=points_within(snapshots["time"].to_numpy(), t_range, "f at t"))
    chosen = snapshots.isel(time=evenly_chosen(snapshots.sizes["time"], MAX_FRAMES))
    zoom = Zoom(x_range, v_range, species)
    frames = map(_rendered, _animation_frames(Path(folder), chosen, zoom, log))
    milliseconds = int(np.clip(5000 / chosen.sizes["time"], 60, 500))
    path = Path(folder) / "animation.gif"
    next(frames).save(path, save_all=True, append_images=frames, duration=milliseconds, loop=0)
    return path


def change_figure(
    folder: Path,
    *,
    log: bool = False,
    x_range: Range | None = None,
    v_range: Range | None = None,
    time: float | None = None,
    species: str | None = None,
) -> Figure:
    """Return a figure with a row for each species."""
    snapshots = _at_least_two(folder, "the change of f")
    if snapshots["step"][0] != 0:
        raise NothingToPlotError(
            f"{folder} holds no snapshot of step 0; set output.snapshot_every from the start"
        )
    zoom, end = Zoom(x_range, v_range, species), nearest_time(snapshots["time"].to_numpy(), time)
    first, last = (zoom.read(_stored(snapshots, at), MAX_POINTS_PER_AXIS) for at in (0, end))
    figure, panels = panel_grid(len(last))
    for (left, right), before, after in zip(panels, first, last, strict=True):
        with np.errstate(invalid="ignore", over="ignore"):
            change = replace(after, f=after.f - before.f, mean=after.mean - before.mean)
        draw_signed(left, change, "$f - f_0$", log=log)
        unit, label = drawable_unit(largest_magnitude(change.mean))
        v = np.linspace(*change.v_range, 2 * len(change.mean) + 1)[1::2]
        right.plot(v, change.mean / unit, linewidth=1.2)
        right.set(title=rf"{change.species}: $\langle f - f_0 \rangle_x${label}", xlabel="$v$")
        right.ticklabel_format(axis="y", scilimits=(-2, 3), useMathText=True)
        right.grid(alpha=0.25)
    set_heading(figure, f"{folder.resolve().name}: change of f by {_when(snapshots, end)}")
    return figure


def _animation_frames(
    folder: Path, snapshots: xr.Dataset, zoom: Zoom, log: bool
) -> Iterator[Figure]:
    """Yield one figure again and again, showing each snapshot on the same colour scales."""
    times = range(snapshots.sizes["time"])

    def images_of(at: int) -> list[Distribution]:
        wholes = zoom.read(_stored(snapshots, at), FRAME_POINTS_PER_AXIS)
        return [image for whole in wholes for image in (whole, perturbation(whole))]

    limits = np.max([[largest_magnitude(each.f, 0) for each in images_of(at)] for at in times], 0)
    # An image of these two values sets the scale for all frames.
    spans = [
        replace(image, f=np.array([[0, limit]]))
        for image, limit in zip(images_of(0), limits, strict=True)
    ]
    figure, panels = panel_grid(len(spans) // 2)
    figure.set_dpi(FRAME_DPI)
    for (left, right), whole, signed in zip(panels, spans[0::2], spans[1::2], strict=True):
        draw_distribution(left, whole, log=log)
        draw_signed(right, signed, r"$f - \langle f \rangle_x$", log=log)
    for at in times:
        for axes, shown, limit in zip(panels.flat, images_of(at), limits, strict=True):
            axes.images[0].set_data(shown.f / drawable_unit(limit)[0])
        set_heading(figure, f"{folder.resolve().name}: {_when(snapshots, at)}")
        yield figure
        figure.set_layout_engine("none")  # The panels stay where the first frame put them.


def _at_least_two(folder: Path, picture: str) -> xr.Dataset:
    from vlasotile._read.series import open_snapshots

    snapshots = open_snapshots(require_folder(folder))
    if snapshots.sizes["time"] < 2:
        raise NothingToPlotError(
            f"{folder} holds one snapshot, and {picture} needs two; "
            "wait for the next, or lower output.snapshot_every"
        )
    return snapshots


def _when(snapshots: xr.Dataset, at: int) -> str:
    return f"t = {float(snapshots['time'][at]):g} (step {int(snapshots['step'][at])})"


def _stored(snapshots: xr.Dataset, at: int) -> list[StoredDistribution]:
    def read(f: xr.DataArray, rows: slice, columns: slice) -> Reals:
        return f[rows, columns].to_numpy()

    return [
        StoredDistribution(
            str(name).removesuffix("_f"),
            f[f.dims[0]].to_numpy(),
            f["x"].to_numpy(),
            partial(read, f),
        )
        for name, f in snapshots.isel(time=at).items()
        if f.ndim == 2
    ]


def _rendered(figure: Figure) -> Image.Image:
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    # A GIF has 256 colours. The default choice of them neglects the rare ends of a colour scale.
    return (
        Image.frombytes("RGBA", size, pixels)
        .convert("RGB")
        .quantize(method=Image.Quantize.MAXCOVERAGE)
    )
