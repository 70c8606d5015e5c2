"""Each variant's minimum effective task granularity, METG(50%).

After Slaughter et al., "Task Bench: a parameterized benchmark for evaluating parallel runtime
performance" (2020): the shortest time for a tile at which a variant keeps half of its best rate. A
tile's time is the loop's, times the cores, over the tiles advected, and so includes all overhead.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

from vlasotile._cells import markdown_table
from vlasotile._scaling.analysis import Row, grouped
from vlasotile._scaling.intervals import median_of
from vlasotile._scaling.results import Result
from vlasotile._scaling.tables import provenance_note


def area_at_half_rate(rates: dict[int, float]) -> float | None:
    """Return the least points in a tile with half the best rate; None if the least tried has more.

    Between two sizes, a tile's time is taken to grow linearly with its points.
    """
    half = max(rates.values()) / 2
    if rates[min(rates)] >= half:
        return None
    small, large = next(pair for pair in pairwise(sorted(rates)) if rates[pair[1]] >= half)
    spare_small, spare_large = (area / half - area / rates[area] for area in (small, large))
    return small + (large - small) * spare_small / (spare_small - spare_large)


def granularity_report(rows_of_studies: Sequence[list[Row]]) -> str:
    rows = [row for of_study in rows_of_studies for row in of_study if row.is_comparable]
    heads = ["series", "nodes x ranks x threads", "kind", "best M points/s", "METG, µs"]
    lines = [[*series, *_figures(of)] for series, of in grouped(rows, _series).items()]
    blocks = [
        "# The shortest tile time at half the best rate",
        "Each round gives one figure. These are their medians and 95% intervals.",
        markdown_table(heads, lines),
        provenance_note(rows),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _series(row: Row) -> tuple[str, str, str]:
    """All that does not set the size of the tiles or of the grid."""
    label = ", ".join(
        value if key == "parallel.variant" else f"{key}={value}"
        for key, value in row.point.settings.items()
        if key.startswith(("parallel.", "environment.")) and key != "parallel.tile"
    )
    return label, str(row.point.layout), row.kind


def _figures(rows: list[Row]) -> list[str]:
    finished: list[Result] = [result for row in rows for result in row.results if result.summary]
    cores = rows[0].point.layout.cores
    best_rates, times = [], []
    for results in grouped(finished, lambda result: result.run.repeat).values():
        if len(results) < len(rows):
            continue
        rates = {math.prod(of.summary["tile"]): of.summary["updates_per_second"] for of in results}
        best_rates.append(max(rates.values()))
        if area := area_at_half_rate(rates):
            times.append(1e6 * cores * area / (best_rates[-1] / 2))
    if not best_rates:
        return ["", "no whole round yet"]
    rate = f"{median_of(best_rates).value / 1e6:.0f}"
    return [
        rate,
        f"{median_of(times):.3g}" if len(times) == len(best_rates) else "try smaller tiles",
    ]
