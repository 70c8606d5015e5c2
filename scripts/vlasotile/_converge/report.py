"""The table, the verdict and the picture of a convergence study."""

import csv
import math
from pathlib import Path

from matplotlib.figure import Figure

from vlasotile._cells import aligned
from vlasotile._converge.estimate import Estimate
from vlasotile._figures.layout import label_empty_panel, new_figure, save_picture, set_log_scale

TABLE = "convergence.csv"
_COLUMNS = ("quantity", "refined", "change_1_to_2", "change_2_to_4", "order", "error")
_REMEDIES = {
    "dt": "lower time.dt, or choose a scheme.method of higher order",
    "x": "raise space.points or scheme.degree",
    "v": "raise v_points or scheme.degree",
}


def limiting(estimates: list[Estimate], quantity: str) -> Estimate:
    """Return the refinement that changes this quantity most."""
    return max((one for one in estimates if one.quantity == quantity), key=lambda one: one.error)


def _rows(estimates: list[Estimate]) -> list[list[str]]:
    rows = [list(_COLUMNS)]
    for one in estimates:
        order = "" if math.isnan(one.order) else f"{one.order:.2f}"
        changes = [f"{difference:.3e}" for difference in one.differences]
        rows.append([one.quantity, one.refined, *changes, order, f"{one.error:.3e}"])
    return rows


def printed_report(estimates: list[Estimate]) -> str:
    lines = [aligned([[cell or "-" for cell in row] for row in _rows(estimates)])]
    for quantity in dict.fromkeys(one.quantity for one in estimates):
        worst = limiting(estimates, quantity)
        if max(worst.differences) <= worst.floor:
            lines.append(f"{quantity} has converged: no refinement changes it measurably")
            continue
        size = "about" if worst.is_converging else "at least"
        doubt = "" if worst.is_converging else ", and is not yet converging"
        lines.append(
            f"{quantity} is limited by {worst.refined}, with a relative error of {size} "
            f"{worst.error:.2g}{doubt}; {_REMEDIES[worst.refined]}"
        )
    return "\n".join(lines)


def write_report(folder: Path, estimates: list[Estimate], picture_format: str | None) -> None:
    with (folder / TABLE).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(_rows(estimates))
    if picture_format:
        save_picture(_figure(estimates), folder / f"convergence.{picture_format}", 110)


def _figure(estimates: list[Estimate]) -> Figure:
    quantities = list(dict.fromkeys(one.quantity for one in estimates))
    figure = new_figure(0.6 + 3.4 * len(quantities), 3.6)
    panels = figure.subplots(1, len(quantities), squeeze=False)[0]
    for axes, quantity in zip(panels, quantities, strict=True):
        own = [one for one in estimates if one.quantity == quantity]
        for one in own:
            order = "" if math.isnan(one.order) else f", order {one.order:.1f}"
            axes.plot([0, 1], one.differences, "o-", label=one.refined + order)
        axes.set_title(quantity, parse_math=False)
        axes.set(xlabel="refinement", xlim=(-0.2, 1.2))
        axes.set_xticks([0, 1], ["1 to 2", "2 to 4"])
        if not any(any(one.differences) for one in own):
            label_empty_panel(axes, "no change")
        set_log_scale(axes)
        axes.grid(alpha=0.25)
        axes.legend(fontsize=9)
    panels[0].set_ylabel("relative change")
    return figure
