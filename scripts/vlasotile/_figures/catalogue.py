"""The pictures of a run by name, and the options that change what they show."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from vlasotile._errors import InputError
from vlasotile._figures.comparison import comparison_figure
from vlasotile._figures.evolution import change_figure
from vlasotile._figures.field import field_figure
from vlasotile._figures.fit import fit_figure
from vlasotile._figures.gantt import trace_figure
from vlasotile._figures.mean_f import mean_f_figure
from vlasotile._figures.modes import modes_figure
from vlasotile._figures.overview import overview_figure
from vlasotile._figures.phase_space import phase_space_figure
from vlasotile._figures.profiles import profiles_figure
from vlasotile._read.zoom import check_view

#: Each takes the folder, and then its options as keywords. The names are the files' stems.
PICTURES: dict[str, Callable[..., Figure]] = {
    "overview": overview_figure,
    "phase-space": phase_space_figure,
    "mean-f": mean_f_figure,
    "profiles": profiles_figure,
    "modes": modes_figure,
    "change": change_figure,
    "field": field_figure,
    "fit": fit_figure,
    "comparison": comparison_figure,
    "trace": trace_figure,
}


def options_of(draw: Callable[..., object]) -> list[str]:
    return list(inspect.signature(draw).parameters)[1:]


def figure_of(folder: Path, name: str, options: Mapping[str, Any]) -> Figure:
    """Raises InputError for an unknown picture, and for an option that it does not take."""
    draw = PICTURES.get(name.replace("_", "-"))
    if draw is None:
        raise InputError(f"no picture is named {name!r}; there are {', '.join(PICTURES)}")
    if unknown := [option for option in options if option not in options_of(draw)]:
        raise InputError(f"{name} has no option {unknown[0]}; it has {', '.join(options_of(draw))}")
    check_view(options)
    ranges = {
        key: tuple(pair) for key, pair in options.items() if "_range" in key and pair is not None
    }
    return draw(folder, **{**options, **ranges})
