"""The command vlasotile-scan, which scripts/scan runs."""

import argparse
import itertools
import sys
from collections.abc import Sequence
from pathlib import Path

from vlasotile._command import (
    add_batch_options,
    add_case_arguments,
    add_format_option,
    batch_options_of,
    case_of,
    print_problems,
    run_batch_command,
)
from vlasotile._errors import InputError
from vlasotile._linear.command import add_fit_options, check_fit_options, with_window_filled_in
from vlasotile._scan.scan import Scan
from vlasotile._scan.table import TABLE, Point, printed_table
from vlasotile._scan.values import parse_sweep


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="vlasotile-scan",
        description="Run a case for each combination of the values of some keys, side by side, and "
        f"write {TABLE} and scan.png.",
        epilog="Exit status: 0 done, 1 a run, fit or root failed, 2 bad input, 130 interrupted.",
        allow_abbrev=False,
    )
    forms = "KEY=FIRST:LAST:COUNT or KEY=A,B,C for each key to scan; the others go to every run"
    add_case_arguments(parser, forms, "output/<stem of CASE>-scan")
    add_fit_options(parser, "set each run's leading wave beside linear theory")
    add_batch_options(parser)
    add_format_option(parser)
    options = parser.parse_intermixed_args(with_window_filled_in(arguments))
    check_fit_options(parser, options)
    try:
        options.sweep, options.fixed = parse_sweep(options.overrides)
    except InputError as error:
        parser.error(str(error))
    options.output = options.output or Path("output", f"{options.case.stem}-scan")
    return options


def main(arguments: Sequence[str] | None = None) -> int:
    return run_batch_command(_scan, parse(arguments))


def _scan(options: argparse.Namespace) -> int:
    sweep, counter = options.sweep, itertools.count(1)
    total = len(sweep.points())

    def show(point: Point) -> None:
        print(f"run {next(counter)} of {total}: {sweep.label(point.values)}", flush=True)
        print_problems(point.failures, point.cautions, prefix=f"{sweep.label(point.values)}: ")

    case, batch = case_of(options, options.fixed), batch_options_of(options)
    scan = Scan(case, sweep, options.output, batch, options.fit, options.mode, options.format)
    points = scan.run(show)
    print(printed_table(sweep, points))
    print(f"wrote {TABLE} and scan.{options.format} in {options.output}")
    return int(any(point.failures for point in points))


if __name__ == "__main__":
    sys.exit(main())
