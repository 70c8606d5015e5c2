"""The command line of scripts/bench."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from speed import report
from speed.goals import Goals
from speed.jobs import Ceiling, Job, Runner, WrongResultError
from speed.roofline import draw_roofline
from speed.rounds import FEWEST_ROUNDS, measure
from vlasotile._command import fail, positive_count
from vlasotile._errors import InputError, RunError


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="scripts/bench", description="Print the speed table.")
    add = parser.add_argument
    add("--build", type=Path, required=True, metavar="DIR", help="the build to measure")
    length = parser.add_mutually_exclusive_group()
    length.add_argument(
        "--seconds",
        type=positive_count,
        default=30,
        metavar="S",
        help="repeat a row until its interval is narrow, or for S seconds (default 30), "
        f"but {FEWEST_ROUNDS} times at least",
    )
    length.add_argument(
        "--repeats", type=positive_count, metavar="N", help="repeat each row N times"
    )
    add("--only", action="append", metavar="TEXT", help="the rows whose names hold TEXT")
    add(
        "--shrink", type=positive_count, default=1, metavar="N", help="divide the grids' sides by N"
    )
    add("--roofline", type=Path, metavar="PNG", help="also draw the roofline")
    return parser


def _measure(runner: Runner, options: argparse.Namespace) -> int:
    info = runner.query("--info")
    variants = [line.split()[0] for line in runner.query("--list-variants").splitlines()]
    rows = Goals(variants, info, options.shrink)
    goals = [g for g in rows.all() if any(text in g.name for text in options.only or [""])]
    if not goals:
        names = "\n  ".join(goal.name for goal in rows.all())
        return fail(InputError(f"--only matches none of the rows:\n  {names}"))

    print(report.circumstances(info, options.shrink), report.HEADER, sep="\n\n", flush=True)
    for goal in goals:
        print(report.row(measure(goal, runner.run, options.seconds, options.repeats)), flush=True)
    if options.roofline:
        jobs: list[Job] = [rows.strang.copy(), Ceiling(), rows.strang, rows.unsplit]
        rounds = [
            [runner.run(job)["updates_per_second"] for job in jobs]
            for _ in range(options.repeats or FEWEST_ROUNDS)
        ]
        copy, flops, strang, unsplit = map(median, zip(*rounds, strict=True))
        title = f"One core of {report.processor()}"
        draw_roofline(options.roofline, title, copy, flops, {"strang": strang, "unsplit": unsplit})
    return 0


def main() -> int:
    options = _parser().parse_args()
    try:
        with tempfile.TemporaryDirectory(dir=options.build) as scratch:
            return _measure(Runner(options.build, Path(scratch)), options)
    except (RunError, WrongResultError, OSError) as error:
        return fail(error)


if __name__ == "__main__":
    sys.exit(main())
