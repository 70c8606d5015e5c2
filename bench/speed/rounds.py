"""Repeats a row until its ratio is known well enough to judge."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

from speed.goals import Goal
from speed.jobs import Job, Result

CONFIDENCE = 0.95
#: With fewer rounds even the least and the greatest ratio do not reach that confidence.
FEWEST_ROUNDS = 6
#: An interval is narrow if it spans at most this share of the median.
NARROW = 0.04

Interval = tuple[float, float]


def interval_of_median(values: Sequence[float]) -> Interval | None:
    """Return the sign test's interval, which assumes nothing about the shape of the noise.

    The number of values below the true median is binomial, so the interval leaves out as many
    values at each end as the confidence allows. None if there are too few values.
    """
    count = len(values)
    ordered = sorted(values)
    interval = None
    ways_to_miss = 0
    for left_out in range(count // 2):
        ways_to_miss += 2 * math.comb(count, left_out)
        if ways_to_miss / 2**count > 1 - CONFIDENCE:
            break
        interval = ordered[left_out], ordered[-1 - left_out]
    return interval


@dataclass(frozen=True)
class Measurement:
    """A goal's rounds, each with a result for each of its jobs."""

    goal: Goal
    rounds: list[list[Result]]
    ratios: list[float]

    def interval(self) -> Interval | None:
        return interval_of_median(self.ratios)

    def verdict(self) -> str:
        """Say "met" or "missed" only if the whole interval lies on that side of the goal."""
        least, most = self.goal.at_least, self.goal.at_most
        if least is None and most is None:
            return ""
        interval = self.interval()
        if interval is None:
            return "not judged"
        low, high = interval
        allowed = (-math.inf if least is None else least, math.inf if most is None else most)
        if allowed[0] <= low and high <= allowed[1]:
            return "met"
        return "missed" if high < allowed[0] or allowed[1] < low else "within spread"

    def is_narrow(self) -> bool:
        interval = self.interval()
        return interval is not None and interval[1] - interval[0] <= NARROW * median(self.ratios)


def measure(
    goal: Goal,
    run: Callable[[Job], Result],
    seconds: float,
    repeats: int | None = None,
    clock: Callable[[], float] = time.monotonic,
) -> Measurement:
    """Take `repeats` rounds, or else go on until the interval is narrow or `seconds` are up.

    A round runs the jobs back to back, so that a slow spell of the machine hits both sides of the
    ratio, and every other round runs them in reverse.
    """
    found = Measurement(goal, [], [])
    deadline = clock() + seconds

    def is_done() -> bool:
        if repeats is not None:
            return len(found.rounds) >= repeats
        return len(found.rounds) >= FEWEST_ROUNDS and (found.is_narrow() or clock() >= deadline)

    while not is_done():
        order = -1 if len(found.rounds) % 2 else 1
        results = [run(job) for job in goal.jobs[::order]][::order]
        found.ratios.append(goal.ratio(*results))
        found.rounds.append(results)
    return found
