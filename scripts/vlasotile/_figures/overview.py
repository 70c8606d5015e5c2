"""The one picture that sums up a run."""

import os
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vlasotile._errors import NothingToPlotError, require_folder
from vlasotile._figures.histories import draw_conservation, draw_field_energy, rows_within
from vlasotile._figures.layout import MAX_POINTS_PER_AXIS, panel_grid, save_picture, set_heading
from vlasotile._figures.phase_space import draw_phase_space
from vlasotile._figures.profiles import draw_moment
from vlasotile._figures.sheath import draw_densities, draw_potential, draw_wall_fluxes, wall_fluxes
from vlasotile._read.config import config_if_readable
from vlasotile._read.diagnostics import Columns, read_diagnostics, species_names
from vlasotile._read.moments import moments_of_snapshot
from vlasotile._read.snapshots import read_nearest_snapshot, require_snapshot, snapshot_paths
from vlasotile._read.zoom import Range, Zoom


def plot_overview(folder: str | os.PathLike[str]) -> Path:
    """Write overview.png into the output folder of a run, which may still be going.

    The picture shows the last snapshot of each species, the field energy and the conservation
    errors, or those of them that the run has written. Between walls it adds phi and the densities,
    and any fluxes to the walls take the place of the field energy. Returns its path. Raises
    ResultsError if the folder holds none of them, and OSError if the picture cannot be written.
    """
    return save_picture(overview_figure(Path(folder)), Path(folder) / "overview.png")


def overview_figure(
    folder: Path,
    *,
    log: bool = False,
    x_range: Range | None = None,
    v_range: Range | None = None,
    time: float | None = None,
    t_range: Range | None = None,
    species: str | None = None,
) -> Figure:
    """Return a figure with a row for each species, one if there are walls, and the diagnostics."""
    zoom = Zoom(x_range, v_range, species)
    columns = read_diagnostics(require_folder(folder))
    needs_snapshot = log or time is not None or zoom != Zoom()
    read = require_snapshot if needs_snapshot else read_nearest_snapshot
    snapshot = read(folder, MAX_POINTS_PER_AXIS, zoom, time)
    distributions = snapshot.distributions if snapshot else []
    if not columns and (t_range or not distributions):
        raise NothingToPlotError(
            f"{folder} holds {'' if distributions else 'no snapshot and '}no row of "
            "diagnostics.csv to plot; set output.snapshot_every or output.diagnostics_every"
        )

    profiles = snapshot.profiles if snapshot and snapshot.profiles.walls else None
    figure, panels = panel_grid(len(distributions) + bool(profiles) + bool(columns))
    draw_phase_space(panels, distributions, log=log, is_zoom_in_v=bool(v_range))
    # A neutral gas shows its flow and its temperature where a plasma shows its field.
    gas = None
    if snapshot and profiles:
        left, right = panels[len(distributions)]
        if profiles.potential.any():
            draw_potential(left, profiles)
        else:
            gas = moments_of_snapshot(snapshot_paths(folder)[snapshot.step], snapshot.step)
            draw_moment(left, "velocity", gas, x_range)
        draw_densities(right, profiles)
        for axes in (left, right) if x_range else ():
            axes.set_xlim(distributions[0].x_range)
    if columns:
        shown = rows_within(columns, t_range)
        if fluxes := wall_fluxes(shown):
            draw_wall_fluxes(panels[-1, 0], fluxes, species_names(columns))
        elif gas:
            draw_moment(panels[-1, 0], "temperature", gas, x_range)
        else:
            draw_field_energy(panels[-1, 0], shown)
        _draw_errors(panels[-1, 1], folder, columns, t_range)

    title = folder.resolve().name
    set_heading(figure, f"{title}: phase space at {snapshot.when}" if snapshot else title)
    return figure


def _draw_errors(axes: Axes, folder: Path, columns: Columns, t_range: Range | None) -> None:
    if (config := config_if_readable(folder)) and config.has_background_profile:
        columns.pop("momentum", None)  # The background pushes on the plasma.
    is_limited = bool(config and config.value("scheme", "positive", default=False))
    draw_conservation(axes, columns, t_range, is_limited=is_limited)
