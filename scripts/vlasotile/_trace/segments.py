"""Cuts a trace into what each thread did innermost, and its time into stages."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from vlasotile._read.trace import Trace, ends_of

Events = NDArray[np.void]

#: The activities in which a rank waits for all others.
REDUCTIONS = ("reduce", "share_charge")


def innermost_segments(trace: Trace) -> dict[int, Events]:
    """Return each rank's events less those nested in them, without the traversals' idle time."""
    of_ranks = {}
    for rank in trace.ranks:
        events = trace.of_rank(rank).events
        parts = [events[:0]]
        for thread in np.unique(events["thread"]):
            own = events[events["thread"] == thread]
            pieces = np.array([*_pieces(own["begin"].tolist(), ends_of(own).tolist())]).reshape(
                -1, 3
            )
            part = own[pieces[:, 0].astype(int)]
            part["begin"], part["duration"] = pieces[:, 1], pieces[:, 2] - pieces[:, 1]
            parts.append(part)
        segments = np.concatenate(parts)
        is_work = np.array(trace.phases)[segments["activity"]] != "idle"
        of_ranks[rank] = segments[is_work & (segments["duration"] > 0)]
    return of_ranks


def _pieces(begins: list[float], ends: list[float]) -> Iterator[tuple[int, float, float]]:
    """Yield (event, from, to) in the order of time, for events that come before those in them."""
    open_events: list[int] = []
    now = 0.0
    for event, begin in enumerate([*begins, np.inf]):
        while open_events and ends[open_events[-1]] <= begin:
            closed = open_events.pop()
            yield closed, now, ends[closed]
            now = max(now, ends[closed])
        if open_events:
            yield open_events[-1], now, begin
        open_events.append(event)
        now = begin


@dataclass(frozen=True)
class Cycle:
    """A stage on all ranks: from when the last rank begins it to when the last begins the next."""

    step: int
    begin: float
    end: float
    #: The one that ends it.
    last_rank: int


def cycles_of(trace: Trace) -> list[Cycle]:
    """Return the stages whose tiles were traced. A rank begins one as it merges its sums."""
    stages = sorted(set(trace.events_named("advect", "border")[["step", "stage"]].tolist()))
    merges = trace.events_named("merge_sums")
    # When the last rank begins each stage, and which it is.
    bounds: list[tuple[float, int]] = []
    for step, stage in stages:
        own = merges[(merges["step"] == step) & (merges["stage"] == stage)]
        firsts = own[np.unique(own["rank"], return_index=True)[1]]
        # A run's first stage has no sums to merge.
        start = (float(trace.events["begin"][0]), 0)
        bounds.append(max(firsts[["begin", "rank"]].tolist(), default=start))
    bounds.append(max((trace.end_of(rank), rank) for rank in trace.ranks))
    return [
        Cycle(step, begin, *end)
        for (step, _), ((begin, _), end) in zip(stages, pairwise(bounds), strict=True)
    ]
