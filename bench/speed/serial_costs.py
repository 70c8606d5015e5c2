"""Measures the work between two stages with 17 threads, for bench/projection/machine.hpp.

Usage: python -m speed.serial_costs BUILD_FOLDER

Each activity's time is fitted as fixed + per_column * columns, where the columns are those that
one part works on. Both a variant that shares the work and one that does not are run, on the widths
that a rank has at either end of the projection. A sample is the median over the steps of a run, in
the fastest of some runs, since noise only adds time.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

import numpy as np
from scipy.optimize import nnls

from speed.jobs import Run, Runner
from speed.traces import ADVECTION, BETWEEN_STAGES, events_of
from vlasotile._read.trace import Trace

THREADS = 17
TILE_COLUMNS = 64
ROUNDS = 5
#: With more than one rank these wait for MPI, which the projection simulates.
ON_ONE_RANK = ("reduce", "share_charge")

#: The columns that a part works on, and its microseconds.
Sample = tuple[float, float]


def _summed_columns(trace: Trace, step: int, columns: int) -> int:
    """Return the widths of all threads' partial sums, each from its first tile to its last."""
    tiles = events_of(trace, step, ADVECTION if "advect" in trace.activities else ("border",))
    places = tiles["tile"] % (columns // TILE_COLUMNS)
    widths = (np.ptp(places[tiles["thread"] == thread]) + 1 for thread in set(tiles["thread"]))
    return TILE_COLUMNS * int(sum(widths))


def _sample(trace: Trace, activity: str, columns: int) -> Sample:
    def of_step(step: int) -> Sample:
        parts = events_of(trace, step, (activity,))
        whole = _summed_columns(trace, step, columns) if activity == "merge_sums" else columns
        return whole / len(parts), float(parts["duration"].mean())

    widths, times = zip(*map(of_step, trace.steps), strict=True)
    return median(widths), median(times)


def _measure(runner: Runner, solver: str) -> dict[str, list[Sample]]:
    samples: dict[str, list[Sample]] = defaultdict(list)
    for variant in ("persistent", "forloop-last"):
        for columns in (256, 8192):
            for ranks in (1, 2):
                run = Run(columns, 512 * ranks, 60, "richard-2018", (f"field.solver={solver}",))
                run = run.on(ranks, THREADS).with_execution(
                    f"parallel.variant={variant}",
                    "parallel.decomposition=strips",
                    "output.diagnostics_every=1",
                    "output.trace_steps=[21,59]",
                )
                traces = [runner.run(run)["trace"] for _ in range(ROUNDS)]
                for activity in set(BETWEEN_STAGES) & set(traces[0].activities):
                    if (activity in ON_ONE_RANK) == (ranks == 1):
                        found = (_sample(trace, activity, columns) for trace in traces)
                        samples[activity].append(min(found, key=lambda sample: sample[1]))
    return samples


def main() -> None:
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    print("| solver | activity | µs | ns a column |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(Path(sys.argv[1]), Path(scratch))
        for solver in ("spectral", "local"):
            samples = _measure(runner, solver)
            for activity in (name for name in BETWEEN_STAGES if name in samples):
                columns, times = np.array(samples[activity]).T
                # Dividing by the times weighs a narrow part's error as much as a wide one's.
                terms = np.column_stack([1 / times, columns / times])
                (fixed, per_column), _ = nnls(terms, np.ones_like(times))
                print(f"| {solver} | {activity} | {fixed:.1f} | {1e3 * per_column:.2f} |")


if __name__ == "__main__":
    main()
