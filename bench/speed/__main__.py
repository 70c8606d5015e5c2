"""Runs every job once a round, so that a slow spell of the machine hits both sides of a ratio."""

import argparse
import sys
import tempfile
from pathlib import Path

from speed import report
from speed.goals import Goals
from speed.jobs import Ceiling, Job, Runner, WrongResultError
from speed.roofline import draw_roofline
from vlasotile._command import fail
from vlasotile._errors import InputError
from vlasotile._launch import LaunchError


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"needs a positive whole number, not {text!r}")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="scripts/bench", description="Print the speed table.")
    add = parser.add_argument
    add("--build", type=Path, required=True, metavar="DIR", help="the build to measure")
    add("--repeats", type=_positive, default=5, metavar="N", help="rounds (default 5)")
    add("--only", action="append", metavar="TEXT", help="the rows whose names hold TEXT")
    add("--shrink", type=_positive, default=1, metavar="N", help="divide the grids' sides by N")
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

    jobs = [job for goal in goals for job in goal.jobs]
    of_roofline: list[Job] = [rows.strang.copy(), Ceiling(), rows.strang, rows.unsplit]
    jobs = list(dict.fromkeys(jobs + (of_roofline if options.roofline else [])))
    rounds = []
    for number in range(options.repeats):
        print(f"round {number + 1} of {options.repeats}: {len(jobs)} runs", file=sys.stderr)
        rounds.append({job: runner.run(job) for job in jobs[:: -1 if number % 2 else 1]})

    print(report.circumstances(info, options.repeats, options.shrink), end="\n\n")
    print(report.table(goals, rounds))
    if options.roofline:
        copy, flops, strang, unsplit = (report.median_rate(job, rounds) for job in of_roofline)
        title = f"One core of {report.processor()}"
        draw_roofline(options.roofline, title, copy, flops, {"strang": strang, "unsplit": unsplit})
    return 0


def main() -> int:
    options = _parser().parse_args()
    try:
        with tempfile.TemporaryDirectory(dir=options.build) as scratch:
            return _measure(Runner(options.build, Path(scratch)), options)
    except (LaunchError, WrongResultError, OSError) as error:
        return fail(error)


if __name__ == "__main__":
    sys.exit(main())
