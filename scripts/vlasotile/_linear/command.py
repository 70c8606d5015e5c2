"""The options --fit and --mode, which vlasotile-plot and vlasotile-scan share."""

import argparse
import math
from pathlib import Path

from vlasotile._command import fail, print_problems
from vlasotile._errors import ResultsError
from vlasotile._linear.analysis import analyse, report
from vlasotile._linear.figure import write_fit


def add_fit_options(parser: argparse.ArgumentParser, *, required: bool = False) -> None:
    parser.add_argument(
        "--fit",
        nargs=2,
        type=float,
        metavar=("T0", "T1"),
        required=required,
        help="fit frequency and rate between these times, compare them with linear theory, and "
        "write fit.png in place of the usual pictures",
    )
    parser.add_argument(
        "--mode", type=int, metavar="M", help="the harmonic of E to fit; default: 1"
    )


def check_fit_options(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    """Refuse bad values, and fill in the default mode."""
    if options.fit is None:
        if options.mode is not None:
            parser.error("--mode needs --fit T0 T1")
        return
    options.fit = tuple(options.fit)
    options.mode = 1 if options.mode is None else options.mode
    start, end = options.fit
    if not -math.inf < start < end < math.inf:
        parser.error(f"the window needs finite times T0 < T1, not {start:g} {end:g}")
    if options.mode < 1:
        parser.error(f"the mode must be 1 or more, not {options.mode}")


def print_fit(folder: Path, window: tuple[float, float], mode: int) -> int:
    """Return the exit status: 0 done, 1 no fit, no root or no picture, 2 bad input."""
    try:
        result = analyse(folder, window, mode)
        print(report(result), flush=True)
        print_problems(result.failures, result.cautions)
        print(f"wrote {write_fit(result, folder)}")
    except (ResultsError, OSError) as error:
        return fail(error)
    return 1 if result.failures else 0
