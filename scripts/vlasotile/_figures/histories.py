"""Panels that show diagnostics against time."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from vlasotile._figures.layout import drawable_unit, label_empty_panel, set_log_scale
from vlasotile._read.diagnostics import (
    Columns,
    flow_columns,
    meets_a_wall,
    particles_gained,
    species_names,
)
from vlasotile._read.zoom import Range, points_within

ENERGY_ERROR = "energy less external work"
OPEN_ENERGY_ERROR = "energy less all input"


@np.errstate(invalid="ignore", over="ignore", divide="ignore")
def conservation_errors(columns: Columns, *, is_limited: bool = False) -> Columns:
    """Return, by label, how far each invariant has moved from its first value.

    Momentum's change is absolute, since it is usually zero but for rounding. It is left out
    of a driven or open run, where it is no invariant. `is_limited` is scheme.positive.
    """
    if "energy_input" in columns:
        return _errors_of_accounts(columns, is_limited=is_limited)
    errors = {}
    if "total_energy" in columns:
        energy = columns["total_energy"] - columns.get("external_work", 0.0)
        errors[ENERGY_ERROR] = _change(energy, relative=True)
    if "momentum" in columns and not np.any(columns.get("external_work", 0.0)):
        errors["momentum (absolute)"] = _change(columns["momentum"], relative=False)
    for species in species_names(columns):
        errors[f"{species}: number"] = _change(columns[f"{species}_number"], relative=True)
        errors |= _error_of_norm(columns, species)
    return errors


def _errors_of_accounts(columns: Columns, *, is_limited: bool) -> Columns:
    """Each is a share of the most that the box has held, and of all that has passed through it."""

    def error(
        held: NDArray[np.float64], size: NDArray[np.float64], passed: list[NDArray[np.float64]]
    ) -> NDArray[np.float64]:
        scale = np.maximum.accumulate(size) + np.abs([0 * size, *passed]).sum(axis=0)
        return _change(held, relative=False) / np.where(scale > 0, scale, 1)

    errors = {}
    names = species_names(columns)
    if {"total_energy", "kinetic_energy"} <= columns.keys():
        total, kinetic = columns["total_energy"], columns["kinetic_energy"]
        passed = [values for name, values in columns.items() if name.endswith("_work")]
        passed += [columns["bath_energy"]] if "bath_energy" in columns else []
        passed += [flow for of in names for flow in flow_columns(columns, of, "_energy").values()]
        size = np.abs(kinetic) + np.abs(total - kinetic)
        errors[OPEN_ENERGY_ERROR] = error(total - columns["energy_input"], size, passed)
    for species in names:
        number = columns[f"{species}_number"]
        gained = particles_gained(columns, species)
        if is_limited or _collides(columns, species):
            # The loss is then whatever closes the account, and would hide any error.
            gained += columns.get(f"{species}_lost", 0.0)
        errors[f"{species}: number less all input"] = error(
            number - gained,
            np.abs(number),
            list(flow_columns(columns, species).values()),
        )
        # A sink may keep the number, and still change f.
        is_relaxed = np.any(columns.get(f"{species}_sourced_energy", 0.0))
        if not is_relaxed and not meets_a_wall(columns, species):
            errors |= _error_of_norm(columns, species)
    return errors


def _collides(columns: Columns, species: str) -> bool:
    return f"{species}_skipped_columns" in columns


def _error_of_norm(columns: Columns, species: str) -> Columns:
    if _collides(columns, species) or f"{species}_l2" not in columns:
        return {}
    return {f"{species}: $L^2$ norm": _change(columns[f"{species}_l2"], relative=True)}


def rows_within(columns: Columns, t_range: Range | None) -> Columns:
    rows = points_within(columns["time"], t_range, "t") if t_range else slice(None)
    return {name: values[rows] for name, values in columns.items()}


def draw_field_energy(axes: Axes, columns: Columns) -> None:
    """Draw the field energy on a log scale."""
    axes.set(title="Field energy", ylabel=r"$\frac{1}{2}\int E^2\,dx$")
    energy = columns.get("field_energy", np.empty(0))
    draw_on_log_scale(axes, columns["time"], {"field energy": energy})


def draw_conservation(
    axes: Axes, columns: Columns, t_range: Range | None, *, is_limited: bool
) -> None:
    """Draw the conservation errors on a log scale."""
    axes.set(title="Conservation errors", ylabel="relative change")
    errors = conservation_errors(columns, is_limited=is_limited)
    shown = rows_within({"time": columns["time"], **errors}, t_range)
    draw_on_log_scale(axes, shown.pop("time"), shown)
    if axes.lines:
        axes.legend(
            loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2, frameon=False, fontsize=9
        )


def _change(values: NDArray[np.float64], *, relative: bool) -> NDArray[np.float64]:
    scale = abs(values[0]) if relative and values[0] != 0 else 1.0
    change: NDArray[np.float64] = np.abs(values - values[0]) / scale
    return change


def draw_on_log_scale(axes: Axes, time: NDArray[np.float64], curves: Columns) -> None:
    """Leave out the values that a log scale cannot show, and say so if that is all of them."""
    axes.set_xlabel("$t$")
    shown = {label: np.isfinite(values) & (values > 0) for label, values in curves.items()}
    if not any(mask.any() for mask in shown.values()):
        label_empty_panel(axes, "zero throughout" if _are_zero(curves) else "no finite values")
        return
    for label, values in curves.items():
        mask = shown[label]
        unit, divided = drawable_unit(values[mask].max(initial=0))
        axes.plot(
            time[mask],
            values[mask] / unit,
            label=f"{label}, exact" if _are_zero({label: values}) else label + divided,
            linewidth=1.2,
            marker="." if mask.sum() < 30 else "",
        )
        if divided and len(curves) == 1:
            axes.set_ylabel(axes.get_ylabel() + divided)
    set_log_scale(axes)
    axes.grid(alpha=0.25)
    if time[-1] > time[0]:
        axes.set_xlim(time[0], time[-1])


def _are_zero(curves: Columns) -> bool:
    return bool(curves) and all(values.size > 0 and not values.any() for values in curves.values())
