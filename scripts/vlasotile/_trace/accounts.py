"""Where the threads' time goes in a trace. The shares follow the rules of summary.json's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from vlasotile._arrays import Reals
from vlasotile._read.summary import SHARES
from vlasotile._read.trace import Trace, ends_of
from vlasotile._trace.segments import REDUCTIONS, Cycle, Events

_SHARE_OF_PHASE = {
    "advection": "compute",
    "packing": "compute",
    "ghost_wait": "halo_wait",
    "reduction": "reduction",
    "field_solve": "field_solve",
    "submission": "submission",
}
#: An idle thread waits for the first of these that some thread of its rank is at.
_CAUSES = ("reduction", "field_solve", "submission", "halo_wait", "other")
#: In these a thread is as good as idle.
_WAITS = ("poll", "wait_receives", "wait_sends", *REDUCTIONS)


@dataclass(frozen=True)
class Overlap:
    """Some communication, as a mean over the ranks."""

    microseconds: float
    #: The parts of the threads' time meanwhile in which they do not wait for it, and compute.
    hidden: float
    computing: float


@dataclass(frozen=True)
class Accounts:
    microseconds: float
    #: Parts of the threads' time, by share: all of it, and what they spend idle or waiting.
    shares: dict[str, float]
    idle: dict[str, float]
    halo: Overlap | None
    reduction: Overlap | None
    #: The microseconds for which each thread of each rank computes.
    compute: dict[int, Reals]


class _Rank:
    """One rank's time within some cycles, cut wherever any of its threads changes its work."""

    def __init__(self, trace: Trace, rank: int, segments: Events, cycles: list[Cycle]) -> None:
        self.thread_ids = [thread for of, thread in trace.threads if of == rank]
        self.segments, self.end = segments, trace.end_of(rank)
        shares = [_SHARE_OF_PHASE.get(phase, "other") for phase in trace.phases]
        self.share_of = np.array(shares)[segments["activity"]]
        self.is_wait = np.isin(trace.activities, _WAITS)[segments["activity"]]
        messages = trace.messages[(trace.messages["receiver"] == rank) & trace.messages["is_halo"]]
        reductions = trace.events_named(*REDUCTIONS)
        reductions = reductions[reductions["rank"] == rank]
        self.flights = messages["sent"], messages["arrived"]
        self.reductions = reductions["begin"], ends_of(reductions)
        bounds = np.array([cycles[0].begin, *(cycle.end for cycle in cycles)])
        cuts = [bounds, segments["begin"], ends_of(segments), *self.flights, *self.reductions]
        times = np.unique(np.clip(np.append(np.concatenate(cuts), self.end), bounds[0], bounds[-1]))
        self.starts, self.lengths = times[:-1], np.diff(times)
        self.cycle_of = np.searchsorted(bounds, self.starts, side="right") - 1
        self.cycles = len(cycles)

    def under_way(self, begins: Reals, ends: Reals) -> NDArray[np.int64]:
        """Return how many of these intervals cover each piece of time."""
        begun, ended = (np.searchsorted(np.sort(of), self.starts, "right") for of in (begins, ends))
        return begun - ended

    def threads_in(self, chosen: NDArray[np.bool_]) -> NDArray[np.int64]:
        return self.under_way(self.segments["begin"][chosen], ends_of(self.segments)[chosen])

    def by_cycle(self, threads: NDArray[np.int64]) -> Reals:
        """Return the time in each cycle, as a mean over the threads."""
        totals = np.bincount(self.cycle_of, threads * self.lengths, self.cycles)
        return totals / len(self.thread_ids)

    @cached_property
    def threads_by_share(self) -> dict[str, NDArray[np.int64]]:
        """In each piece of time, with the idle threads under what they wait for."""
        threads = {share: self.threads_in(self.share_of == share) for share in SHARES}
        busy = np.sum(list(threads.values()), axis=0)
        # Past its end a rank is in the next reduction, which is not traced.
        causes = np.select(
            [self.starts >= self.end, *(threads[cause] > 0 for cause in _CAUSES), busy > 0],
            ["reduction", *_CAUSES, "imbalance"],
            "other",
        )
        idle = len(self.thread_ids) - busy
        return {share: threads[share] + idle * (causes == share) for share in SHARES}

    def work(self, share: str) -> float:
        return float(self.by_cycle(self.threads_in((self.share_of == share) & ~self.is_wait)).sum())

    def overlap(self, intervals: tuple[Reals, Reals], share: str) -> list[float]:
        """Return the time that the intervals cover, and its parts in `compute` and in `share`."""
        is_covered = self.under_way(*intervals) > 0
        threads = (self.threads_by_share[of] * is_covered for of in ("compute", share))
        return [self.lengths[is_covered].sum(), *(self.by_cycle(of).sum() for of in threads)]

    def compute_by_thread(self) -> Reals:
        own = self.segments[self.share_of == "compute"]
        within = (self.starts[0], self.starts[-1] + self.lengths[-1])
        lengths = np.clip(ends_of(own), *within) - np.clip(own["begin"], *within)
        return np.array([lengths[own["thread"] == thread].sum() for thread in self.thread_ids])


def accounts_of(trace: Trace, segments: dict[int, Events], cycles: list[Cycle]) -> Accounts:
    ranks = {rank: _Rank(trace, rank, own, cycles) for rank, own in segments.items()}
    length = cycles[-1].end - cycles[0].begin
    # Each is [rank][cycle].
    times = {
        share: np.array([rank.by_cycle(rank.threads_by_share[share]) for rank in ranks.values()])
        for share in SHARES
    }
    # The least wait of any rank is what messages cost; any more is a wait for a rank's work.
    waiting = times["reduction"] + times["halo_wait"]
    times["imbalance"] += waiting - waiting.min(axis=0)
    times["reduction"][:] = times["reduction"].min(axis=0)
    times["halo_wait"][:] = waiting.min(axis=0) - times["reduction"]
    shares = {share: float(of.mean(axis=0).sum()) / length for share, of in times.items()}
    work = {
        of: float(np.mean([rank.work(of) for rank in ranks.values()])) / length for of in SHARES
    }

    def overlap(of_ranks: list[list[float]]) -> Overlap | None:
        covered, computing, waiting = map(float, np.mean(of_ranks, axis=0))
        return Overlap(covered, 1 - waiting / covered, computing / covered) if covered else None

    return Accounts(
        length,
        shares,
        {share: max(0.0, shares[share] - work[share]) for share in SHARES},
        overlap([rank.overlap(rank.flights, "halo_wait") for rank in ranks.values()]),
        overlap([rank.overlap(rank.reductions, "reduction") for rank in ranks.values()]),
        {number: rank.compute_by_thread() for number, rank in ranks.items()},
    )
