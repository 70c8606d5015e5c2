"""Panels for a plasma between walls."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from vlasotile._read.config import SIDES
from vlasotile._read.diagnostics import Columns, species_names
from vlasotile._read.snapshots import Profiles

#: Of a species' particles. A wall that takes or gives fewer, net, has no curve.
LEAST_SHARE = 1e-6


def wall_fluxes(columns: Columns) -> dict[tuple[str, str], Columns]:
    """Return the net flux into each wall that takes or gives a species, by species and side.

    Each has a "time" and a "flux", between the rows.
    """
    time = columns["time"]
    numbers = [np.abs(columns[f"{name}_number"]).max() for name in species_names(columns)]
    fluxes = {}
    for name in (*species_names(columns), "boltzmann"):
        least = LEAST_SHARE * np.abs(columns.get(f"{name}_number", numbers)).max(initial=0)
        for side in SIDES:
            none = np.zeros_like(time)
            absorbed = columns.get(f"{name}_absorbed_{side}", none)
            taken = absorbed - columns.get(f"{name}_injected_{side}", none)
            if len(time) > 1 and np.abs(taken).max() > least:
                middles = (time[1:] + time[:-1]) / 2
                fluxes[name, side] = {"time": middles, "flux": np.diff(taken) / np.diff(time)}
    return fluxes


def draw_wall_fluxes(axes: Axes, fluxes: dict[tuple[str, str], Columns], names: list[str]) -> None:
    """Each species has the colour of its place in `names`."""
    for (name, side), curve in fluxes.items():
        axes.plot(
            curve["time"],
            curve["flux"],
            "--" if side == "left" else "-",
            **species_style([*names, name].index(name)),
            marker="." if len(curve["time"]) < 30 else "",
            label=f"{species_label(name)}, {side}",
        )
    axes.set(title="Net flux into the walls", xlabel="$t$")
    # The first rush to a wall may dwarf the flux that lasts.
    lasting = np.concatenate(
        [curve["flux"][len(curve["flux"]) // 20 :] for curve in fluxes.values()]
    )
    low, high = np.min(lasting, initial=0), np.max(lasting, initial=0)
    if np.isfinite(high - low) and high > low:
        axes.set_ylim(low - 0.1 * (high - low), high + 0.1 * (high - low))
    axes.grid(alpha=0.25)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2, frameon=False, fontsize=9)


def draw_potential(axes: Axes, profiles: Profiles) -> None:
    """Draw phi, with a dot for its value at each wall."""
    axes.plot(profiles.x, profiles.potential, color="0.2", linewidth=1.4)
    axes.plot(*np.transpose(profiles.walls), "o", color="0.2", markersize=4)
    axes.set(title=r"Potential $\phi$", xlabel="$x$")
    axes.grid(alpha=0.25)


def draw_densities(axes: Axes, profiles: Profiles) -> None:
    for place, (name, density) in enumerate(profiles.densities.items()):
        axes.plot(profiles.x, density, **species_style(place), label=species_label(name))
    axes.set(title="Densities", xlabel="$x$")
    axes.grid(alpha=0.25)
    axes.legend(fontsize=9)


def species_style(place: int) -> dict[str, Any]:
    """The first species is drawn wider, since that of the other sign often lies on top of it."""
    return {"color": f"C{place}", "linewidth": 2.0 if place == 0 else 1.0}


def species_label(name: str) -> str:
    return "Boltzmann electrons" if name == "boltzmann" else name
