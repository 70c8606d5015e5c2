"""95% intervals for the median of a few times, and for the ratio of two medians.

They are Student's and Welch's intervals on the logarithms, about the medians. A median scatters up
to sqrt(pi/2) times as much as a mean, so they are widened by that. A slow run widens them further.
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import stdtrit


@dataclass(frozen=True)
class Estimate:
    value: float
    #: The interval is from value / factor to value * factor. None if a side has a single run.
    factor: float | None

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.factor is None else (self.value / self.factor, self.value * self.factor)

    @property
    def side(self) -> int:
        """-1 or 1 if the whole interval lies below or above 1, and otherwise 0."""
        low, high = self.interval or (0, math.inf)
        return (low > 1) - (high < 1)

    def span(self, form: str) -> str:
        return " to ".join(format(end, form) for end in self.interval or ())

    def __format__(self, form: str) -> str:
        return format(self.value, form) + (f" ({self.span(form)})" if self.interval else "")


def median_of(times: Sequence[float]) -> Estimate:
    return Estimate(statistics.median(times), _factor(times))


def ratio_of(times: Sequence[float], baseline: Sequence[float]) -> Estimate:
    ratio = statistics.median(times) / statistics.median(baseline)
    return Estimate(ratio, _factor(times, baseline))


def _factor(*samples: Sequence[float]) -> float | None:
    if min(map(len, samples)) < 2:
        return None
    parts = [(statistics.variance(map(math.log, of)) / len(of), len(of) - 1) for of in samples]
    variance = sum(part for part, _ in parts)
    if variance == 0:
        return 1
    degrees = variance**2 / sum(part**2 / freedom for part, freedom in parts)
    return math.exp(float(stdtrit(degrees, 0.975)) * math.sqrt(math.pi / 2 * variance))
