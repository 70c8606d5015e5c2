"""What the threads of rank 0 do between two stages, read from a trace."""

from statistics import median

import numpy as np
from numpy.typing import NDArray

from vlasotile._read.trace import Trace

#: The activities of the phases reduction, field_solve and diagnostics.
BETWEEN_STAGES = (
    "merge_sums",
    "evaluate_drive",
    "reduce",
    "find_charge",
    "share_charge",
    "solve_field",
    "prepare_advection",
    "diagnostics",
)
ADVECTION = ("advect", "interior", "border")


def events_of(trace: Trace, step: int, names: tuple[str, ...]) -> NDArray[np.void]:
    """Return rank 0's events of these activities that work for a step."""
    events = trace.events_named(*names)
    is_wanted: NDArray[np.bool_] = (events["rank"] == 0) & (events["step"] == step)
    return events[is_wanted]


def busiest_thread_between_stages(trace: Trace) -> float:
    """Return its time over a thread's even share of the advection, as the median over the steps."""
    threads = sum(rank == 0 for rank, _ in trace.threads)

    def ratio(step: int) -> float:
        between = events_of(trace, step, BETWEEN_STAGES)
        busiest = np.bincount(between["thread"], between["duration"]).max()
        return float(busiest / (events_of(trace, step, ADVECTION)["duration"].sum() / threads))

    return median(ratio(step) for step in trace.steps)
