"""The command vlasotile-scan, which scripts/scan runs."""

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from vlasotile import _programs
from vlasotile._command import print_problems, run_command
from vlasotile._errors import InputError, ResultsError
from vlasotile._launch import TimeLimitError, cause_of_failure, launcher, run_to_end, usable_cores
from vlasotile._linear.analysis import analyse
from vlasotile._linear.command import add_fit_options, check_fit_options
from vlasotile._linear.figure import write_fit
from vlasotile._scan.results import Point, printed_table, write_picture, write_table
from vlasotile._scan.values import parse_sweep

_TABLE, _PICTURE = "scan.csv", "scan.png"
_CHECK_SECONDS = 15


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="vlasotile-scan",
        description="Run a case for several values of one key, fit each run, and write the "
        f"frequencies and rates beside linear theory in {_TABLE} and {_PICTURE}.",
        epilog="Exit status: 0 done, 1 a run, fit or root failed, 2 bad input, 130 interrupted.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("case", metavar="CASE.toml", type=Path)
    forms = "one KEY=FIRST:LAST:COUNT or KEY=A,B,C to scan; the others go to every run"
    add("overrides", metavar="KEY=VALUE", nargs="+", help=forms)
    add_fit_options(parser, required=True)
    add("-o", "--output", metavar="DIR", type=Path, help="default: output/<stem of CASE>-scan")
    add("--overwrite", action="store_true", help="replace the results in DIR")
    add("-n", "--ranks", metavar="N", type=int, default=1, help="MPI ranks of a run; default: 1")
    add("--build", metavar="DIR", type=Path, help=_programs.HELP)
    options = parser.parse_intermixed_args(arguments)
    check_fit_options(parser, options)
    if options.ranks < 1:
        parser.error(f"--ranks must be 1 or more, not {options.ranks}")
    try:
        options.sweep = parse_sweep(options.overrides)
    except ValueError as error:
        parser.error(str(error))
    options.output = options.output or Path("output", f"{options.case.stem}-scan")
    return options


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(arguments)
    return run_command(lambda: _scan(options), f"the finished runs are in {options.output}")


def _check(options: argparse.Namespace) -> None:
    """Refuse a used folder, and a case that the program takes with none of the values."""
    folder: Path = options.output
    _programs.find_programs(options.build).require(_programs.SOLVER)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder; give another with -o")
    patterns = (_TABLE, _PICTURE, "config.toml", "*=*/config.toml")
    if not options.overwrite and any(any(folder.glob(pattern)) for pattern in patterns):
        raise InputError(f"{folder} holds results; add --overwrite, or give another with -o")
    causes = []
    for value in options.sweep.values:
        try:
            done = _start(options, value, "--dry-run", timeout_seconds=_CHECK_SECONDS)
        except TimeLimitError:
            # The case has been read, and its grid is large. The run will say if it is too large.
            return
        if done.returncode == 0:
            return
        causes.append(cause_of_failure(done.stderr))
    raise InputError(causes[0])


def _scan(options: argparse.Namespace) -> int:
    _check(options)
    folder, key, values = options.output, options.sweep.key, options.sweep.values
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _PICTURE).unlink(missing_ok=True)
    points: list[Point] = []
    write_table(folder / _TABLE, key, points)
    for value in values:
        print(f"run {len(points) + 1} of {len(values)}: {key}={value}", flush=True)
        point = _measure(options, value)
        print_problems(point.failures, point.cautions, prefix=f"{key}={value}: ")
        points.append(point)
        write_table(folder / _TABLE, key, points)
    print(printed_table(key, points))
    write_picture(folder / _PICTURE, key, points)
    print(f"wrote {_TABLE} and {_PICTURE} in {folder}")
    return int(any(point.failures for point in points))


def _measure(options: argparse.Namespace, value: str) -> Point:
    folder = options.output / f"{options.sweep.key.removeprefix('constants.')}={value}"
    (folder / "fit.png").unlink(missing_ok=True)
    replace = ["--overwrite"] if options.overwrite else []
    done = _start(options, value, "--quiet", f"--output={folder}", *replace)
    lines = done.stderr.splitlines()
    warned = [line.removeprefix("warning: ") for line in lines if line.startswith("warning: ")]
    if done.returncode != 0:
        cause = cause_of_failure(done.stderr) or f"exit status {done.returncode}"
        return Point(value, None, [f"the run failed: {cause}"], warned)
    try:
        analysis = analyse(folder, options.fit, options.mode)
    except ResultsError as error:
        return Point(value, None, [f"no fit: {error}"], warned)
    write_fit(analysis, folder)
    return Point(value, analysis, analysis.failures, warned + analysis.cautions)


def _start(
    options: argparse.Namespace, value: str, *flags: str, timeout_seconds: float | None = None
) -> subprocess.CompletedProcess[str]:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    threads = int(asked) if asked.isdecimal() else usable_cores() // options.ranks
    programs = _programs.find_programs(options.build)
    words, variables = launcher(programs.mpiexec, options.ranks, max(1, threads))
    # As a limit, it leaves the program free to take fewer threads for a small grid.
    variables["OMP_THREAD_LIMIT"] = variables.pop("OMP_NUM_THREADS")
    overrides = [*options.sweep.fixed, f"{options.sweep.key}={value}"]
    command = [*words, programs.solver.resolve(), options.case, *overrides, *flags]
    return run_to_end(command, variables, timeout_seconds)


if __name__ == "__main__":
    sys.exit(main())
