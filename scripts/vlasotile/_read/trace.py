"""Reads trace.json."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vlasotile._errors import NothingToPlotError, ResultsError
from vlasotile._read.summary import is_emulated
from vlasotile._wording import counted

# Times are in microseconds, and `activity` is an index into Trace.activities. No tile is -1.
EVENT = np.dtype(
    [(name, np.int64) for name in ("rank", "thread", "activity", "step", "stage", "tile")]
    + [(name, np.float64) for name in ("begin", "duration")]
)
# `thread` is the sender's.
MESSAGE = np.dtype(
    [(name, np.int64) for name in ("sender", "thread", "receiver")]
    + [("is_halo", np.bool_), ("sent", np.float64), ("arrived", np.float64)]
)


@dataclass(frozen=True)
class Trace:
    """What each thread of each rank did in the traced steps."""

    variant: str
    steps: range
    threads: list[tuple[int, int]]
    """Every (rank, thread id) in order, even one that did nothing."""
    activities: list[str]
    phases: list[str]
    """That of each activity."""
    events: NDArray[np.void]
    """Records of the type EVENT, each before those nested in it."""
    messages: NDArray[np.void]
    """Records of the type MESSAGE."""
    ends: dict[int, float]
    """When each rank began the step after the traced ones, if that is known."""
    is_emulated: bool = False

    @property
    def ranks(self) -> list[int]:
        return list(dict.fromkeys(rank for rank, _ in self.threads))

    @property
    def title(self) -> str:
        ranks, threads = counted(len(self.ranks), "rank"), counted(len(self.threads), "thread")
        return f"{self.variant}: {ranks}, {threads} in all" + ", emulated" * self.is_emulated

    def end_of(self, rank: int) -> float:
        """Return when the rank's traced steps end."""
        return self.ends.get(rank) or float(ends_of(self.of_rank(rank).events).max(initial=0))

    def of_rank(self, rank: int) -> "Trace":
        """Return the threads and events of one rank."""
        threads = [thread for thread in self.threads if thread[0] == rank]
        return replace(self, threads=threads, events=self.events[self.events["rank"] == rank])

    def events_named(self, *names: str) -> NDArray[np.void]:
        """Return the events of these activities, in their order."""
        wanted = [index for index, name in enumerate(self.activities) if name in names]
        is_wanted: NDArray[np.bool_] = np.isin(self.events["activity"], wanted)
        return self.events[is_wanted]


def ends_of(events: NDArray[np.void]) -> NDArray[np.float64]:
    ends: NDArray[np.float64] = events["begin"] + events["duration"]
    return ends


def read_trace(folder: Path) -> Trace | None:
    """Return the trace; None if the run has written none."""
    path = folder / "trace.json"
    if not path.exists():
        return None
    try:
        trace = _parse(path.read_text(encoding="utf-8"))
    except KeyError as error:
        raise ResultsError(f"{path} is not a trace of vlasotile: it lacks {error}") from error
    except (OSError, OverflowError, TypeError, ValueError) as error:
        raise ResultsError(f"cannot read {path}: {error}") from error
    if not trace.steps:
        raise ResultsError(f"{path} has a last_step before its first_step")
    begin, duration = trace.events["begin"], trace.events["duration"]
    if not np.all(np.isfinite(begin + duration) & (duration >= 0)):
        raise ResultsError(f"{path} holds an event whose time is not finite, or runs backwards")
    if not np.any(duration > 0):
        raise ResultsError(f"{path} holds no work; the run may have ended before the traced steps")
    return replace(trace, is_emulated=is_emulated(folder))


def require_trace(folder: Path) -> Trace:
    trace = read_trace(folder)
    if trace is None:
        raise NothingToPlotError(f"{folder} holds no trace.json; run with output.trace_steps set")
    return trace


def step_starts(trace: Trace, rank: int) -> dict[int, float]:
    """Return when each traced step begins on a rank.

    A step begins with the reduction for its first stage. Its messages may leave long before that,
    so its earliest event serves only where there is no reduction, as in the first step of a run.
    """
    events = trace.events[trace.events["rank"] == rank]
    reductions = trace.events_named("merge_sums", "reduce")
    reductions = reductions[(reductions["rank"] == rank) & (reductions["stage"] == 0)]
    starts: dict[int, float] = {}
    for marks in (events, reductions):
        steps, first = np.unique(marks["step"], return_index=True)
        starts.update(zip(steps.tolist(), marks["begin"][first].tolist(), strict=True))
    return {step: time for step, time in starts.items() if step in trace.steps}


def pending_tasks(trace: Trace, times: NDArray[np.float64]) -> NDArray[np.int64] | None:
    """Return how many tiles have been submitted and not begun at each time, over all ranks.

    These are a variant's borders or enclave tiles. None if it submits no tile on its own.
    """

    def beginnings(*names: str) -> dict[tuple[int, ...], float]:
        of = trace.events_named(*names)
        of = of[of["tile"] >= 0]
        return dict(zip(of[["rank", "step", "stage", "tile"]].tolist(), of["begin"], strict=True))

    submitted, begun = beginnings("submit"), beginnings("advect", "border")
    tasks = submitted.keys() & begun.keys()
    if not tasks:
        return None
    entries, exits = (np.sort([of[task] for task in tasks]) for of in (submitted, begun))
    return np.searchsorted(entries, times) - np.searchsorted(exits, times)


def _parse(text: str) -> Trace:
    threads: set[tuple[int, int]] = set()
    activities: dict[str, int] = {}
    phases: dict[str, str] = {}
    records: list[tuple[float, ...]] = []
    sends: dict[object, tuple[int, int, float]] = {}
    arrivals: dict[object, tuple[int, bool, float]] = {}

    # Each event is dropped once noted, since millions of dictionaries would take gigabytes.
    def note(item: dict[str, Any]) -> dict[str, Any] | None:
        if "ph" not in item:
            return item
        thread = (int(item["pid"]), int(item["tid"]))
        if item["name"] != "process_name":
            threads.add(thread)
        if item["ph"] == "X":
            activity = activities.setdefault(str(item["name"]), len(activities))
            step, stage = item["args"]["step"], item["args"]["stage"]
            tile = item["args"].get("tile", -1)
            records.append((*thread, activity, step, stage, tile, item["ts"], item["dur"]))
            phases[str(item["name"])] = str(item.get("cat"))
        elif item["ph"] == "s":
            sends[item["id"]] = (*thread, item["ts"])
        elif item["ph"] == "f":
            arrivals[item["id"]] = (thread[0], item["name"] == "halo", item["ts"])
        return None

    about = json.loads(text, object_hook=note)["otherData"]
    events = np.array(records, dtype=EVENT)
    pairs = ((sends[key], arrival) for key, arrival in arrivals.items())
    messages = [(*send[:2], *arrival[:2], send[2], arrival[2]) for send, arrival in pairs]
    return Trace(
        variant=str(about["variant"]),
        steps=range(about["first_step"], about["last_step"] + 1),
        threads=sorted(threads),
        activities=list(activities),
        events=events[np.lexsort((-events["duration"], events["begin"]))],
        phases=list(phases.values()),
        ends={
            rank: float(end) for rank, end in enumerate(about.get("ends", [])) if end is not None
        },
        messages=np.array(messages, dtype=MESSAGE),
    )
