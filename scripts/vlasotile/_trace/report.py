"""The text that `vlasotile-plot --trace` prints."""

import itertools
from collections import Counter
from collections.abc import Iterator

import numpy as np

from vlasotile._errors import ResultsError
from vlasotile._read.trace import Trace
from vlasotile._trace.accounts import Accounts, Overlap, accounts_of
from vlasotile._trace.critical_path import RUNTIME, Link, critical_path
from vlasotile._trace.segments import cycles_of, innermost_segments

_MOST_RANKS = 8
_MOST_LINKS = 16


def trace_report(trace: Trace, rank: int | None = None, step: int | None = None) -> str:
    """Describe all traced steps, or one. `rank` adds a line for each of that rank's threads."""
    cycles = [cycle for cycle in cycles_of(trace) if step in (None, cycle.step)]
    if not cycles:
        raise ResultsError(
            f"the trace of {trace.variant} holds no tile, so no step can be analysed"
        )
    segments = innermost_segments(trace)
    accounts = accounts_of(trace, segments, cycles)
    steps = [list(of) for _, of in itertools.groupby(cycles, lambda cycle: cycle.step)]
    typical = sorted(steps, key=lambda of: of[-1].end - of[0].begin)[(len(steps) - 1) // 2]
    which = (
        f"steps {cycles[0].step} to {cycles[-1].step}" if steps[1:] else f"step {cycles[0].step}"
    )
    lines = [
        f"{trace.title}; {which}, {_ms(accounts.microseconds / len(steps))} ms a step",
        "\ncommunication            ms a step  overlapped  with computing",
        _overlap("halo in flight", accounts.halo, len(steps)),
        _overlap("reduction", accounts.reduction, len(steps)),
        "\nthe threads' time            share  idle or waiting",
        *(
            f"  {name:<22}{share:10.1%}{accounts.idle[name]:17.1%}"
            for name, share in accounts.shares.items()
        ),
        *_imbalance(accounts, len(steps), rank),
        f"\ncritical path of step {typical[0].step}" + ", the median one" * (len(steps) > 1),
        *_path(critical_path(trace, segments, typical)),
    ]
    return "\n".join(lines)


def _ms(microseconds: float) -> str:
    return f"{microseconds / 1e3:.4g}"


def _overlap(name: str, overlap: Overlap | None, steps: int) -> str:
    if overlap is None:
        return f"  {name:<22}{'none':>10}"
    time = _ms(overlap.microseconds / steps)
    return f"  {name:<22}{time:>10}{overlap.hidden:12.1%}{overlap.computing:16.1%}"


def _imbalance(accounts: Accounts, steps: int, chosen: int | None) -> Iterator[str]:
    means = {rank: float(of.mean()) for rank, of in accounts.compute.items()}
    overall = float(np.mean(list(means.values())))
    by_load = sorted(means, key=lambda rank: -means[rank])
    shown = {*by_load[: _MOST_RANKS // 2], *by_load[-_MOST_RANKS // 2 :], chosen}
    yield "\ncomputing, ms a step      a thread  / all ranks  busiest thread  least busy"
    for rank in (rank for rank in means if rank in shown):
        threads = accounts.compute[rank] / steps
        ends = (f"{_ms(threads[at])} ({at})" for at in (threads.argmax(), threads.argmin()))
        mean = _ms(means[rank] / steps)
        yield f"  rank {rank:<17}{mean:>10}{means[rank] / overall:13.2f}" + "{:>16}{:>12}".format(
            *ends
        )
        for thread, time in enumerate(threads if rank == chosen else []):
            yield f"    thread {thread:<13}{_ms(time):>10}{time * steps / overall:13.2f}"
    if left_out := len(means.keys() - shown):
        yield f"  and {left_out} ranks between the busiest and the least busy"


def _path(links: list[Link]) -> Iterator[str]:
    start, length = links[0].begin, links[-1].end - links[0].begin
    totals = Counter[str]()
    for link in links:
        totals[link.name] += round(1e3 * (link.end - link.begin))
    parts = (f"{name} {time / 1e3 / length:.1%}" for name, time in totals.most_common())
    yield "  " + ", ".join(part for part in parts if not part.endswith(" 0.0%"))

    work = (link for link in links if link.name != RUNTIME)
    runs = [list(run) for _, run in itertools.groupby(work, lambda link: (link.rank, link.name))]
    lengths = [sum(link.end - link.begin for link in run) for run in runs]
    kept = sorted(at for at in np.argsort(lengths)[-_MOST_LINKS:] if lengths[at] >= length / 1000)
    if len(kept) < len(runs):
        yield f"  the longest {len(kept)} of its {len(runs)} parts:"
    yield f"  {'from, ms':>10}{'ms':>10}  rank  work"
    for run, time in ((runs[at], lengths[at]) for at in kept):
        name = run[0].name + f" x {len(run)}" * (len(run) > 1)
        yield f"  {_ms(run[0].begin - start):>10}{_ms(time):>10}{run[0].rank:6}  {name}"
