"""The chain of work and messages that sets the length of a step.

It is followed backwards from the last tile. A trace holds no dependences between tasks, so within a
rank they are inferred: work that follows idle time was released by whatever ended last.
"""

from dataclasses import dataclass

import numpy as np

from vlasotile._read.trace import Trace, ends_of
from vlasotile._trace.segments import REDUCTIONS, Cycle, Events

#: Links that are no activity: the time between two pieces of work, and a message that was awaited.
RUNTIME, MESSAGE = "runtime", "message"
#: A thread that has been idle for this part of its next task's time has lacked a task.
_STARVED = 0.1


@dataclass(frozen=True)
class Link:
    rank: int
    name: str
    begin: float
    end: float


@dataclass(frozen=True)
class _Place:
    """Where the path goes on: in what that thread did last before that time."""

    rank: int
    thread: int | None
    time: float
    #: The length of the work that the thread then began.
    next_length: float = 0


def critical_path(trace: Trace, segments: dict[int, Events], cycles: list[Cycle]) -> list[Link]:
    """Return links that fill these consecutive cycles, in the order of time."""
    links = []
    start = cycles[0].begin
    place = _Place(cycles[-1].last_rank, None, cycles[-1].end)
    while place.time > start:
        segment = _predecessor(trace, segments[place.rank], place)
        if segment is None:
            links.append(Link(place.rank, RUNTIME, start, place.time))
            break
        end = min(place.time, float(segment["begin"] + segment["duration"]))
        links.append(Link(place.rank, RUNTIME, max(end, start), place.time))
        name, before = _follow(trace, segment, end)
        links.append(Link(place.rank, name, max(before.time, start), end))
        place = before
    return [link for link in reversed(links) if link.end > link.begin]


def _predecessor(trace: Trace, segments: Events, place: _Place) -> np.void | None:
    begun = segments[segments["begin"] < place.time]
    ends = ends_of(begun)
    # Times are whole nanoseconds, in microseconds.
    is_over = ends <= place.time + 5e-4
    own_end = ends[begun["thread"] == place.thread].max(initial=-np.inf)
    is_submitting = np.array(trace.activities)[begun["activity"]] == "submit"
    for chosen in (
        (begun["thread"] == place.thread) & (ends >= place.time - 5e-4),
        is_submitting & ~is_over & (place.time - own_end > _STARVED * place.next_length),
        is_over,
    ):
        if chosen.any():
            segment: np.void = begun[chosen][np.argmax(ends[chosen])]
            return segment
    return None


def _follow(trace: Trace, segment: np.void, end: float) -> tuple[str, _Place]:
    """Return the link's name and its start, which is on another rank if this one waited for it."""
    name, begin = trace.activities[segment["activity"]], float(segment["begin"])
    if name in REDUCTIONS:
        entries = trace.events_named(name)
        is_same = (entries["step"] == segment["step"]) & (entries["stage"] == segment["stage"])
        entries = entries[is_same & (begin < entries["begin"]) & (entries["begin"] < end)]
        if entries.size:
            last = entries[np.argmax(entries["begin"])]
            return name, _Place(int(last["rank"]), int(last["thread"]), float(last["begin"]))
    if name == "wait_receives":
        late = trace.messages[trace.messages["receiver"] == segment["rank"]]
        late = late[(begin < late["sent"]) & (late["sent"] < end) & (late["arrived"] <= end)]
        if late.size:
            last = late[np.argmax(late["sent"])]
            return MESSAGE, _Place(int(last["sender"]), int(last["thread"]), float(last["sent"]))
    return name, _Place(int(segment["rank"]), int(segment["thread"]), begin, segment["duration"])
