"""The command vlasotile-converge, which scripts/converge runs."""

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
from vlasotile._converge.report import TABLE, printed_report
from vlasotile._converge.study import RUNS, Study
from vlasotile._linear.command import add_fit_options, check_fit_options, with_window_filled_in


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="vlasotile-converge",
        description="Refine dt, x and v of a case in turn, by 2 and by 4. Report the order and the "
        "error of each, and which one limits the run. This costs 19 times the case itself.",
        epilog="Exit status: 0 done, 1 a run or a fit failed, 2 bad input, 130 interrupted.",
        allow_abbrev=False,
    )
    add_case_arguments(parser, "overrides of the case", "output/<stem of CASE>-converge")
    add_fit_options(parser, "compare gamma too")
    add_batch_options(parser)
    add_format_option(parser)
    options = parser.parse_intermixed_args(with_window_filled_in(arguments))
    check_fit_options(parser, options)
    options.output = options.output or Path("output", f"{options.case.stem}-converge")
    return options


def main(arguments: Sequence[str] | None = None) -> int:
    return run_batch_command(_converge, parse(arguments))


def _converge(options: argparse.Namespace) -> int:
    case, batch = case_of(options, options.overrides), batch_options_of(options)
    study = Study(case, options.output, batch, options.fit, options.mode, options.format)
    counter = itertools.count(1)
    try:
        estimates = study.run(
            lambda name: print(f"run {next(counter)} of {RUNS}: {name}", flush=True)
        )
    finally:
        print_problems(study.failures, study.warnings)
    print(printed_report(estimates))
    print(f"wrote {TABLE} and convergence.{options.format} in {options.output}")
    return int(bool(study.failures))


if __name__ == "__main__":
    sys.exit(main())
