"""The options --fit and --mode, which the commands share."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from vlasotile._command import fail, print_problems
from vlasotile._errors import InputError, ResultsError
from vlasotile._figures.fit import draw_fit
from vlasotile._figures.layout import save_picture
from vlasotile._linear.analysis import Window, analyse, check_fit
from vlasotile._linear.report import report

_CHOSEN = "auto"


def add_fit_options(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument(
        "--fit",
        nargs=2,
        metavar=("[T0", "T1]"),
        help=f"fit the waves between these times, or in a window that it chooses, and {purpose}",
    )
    parser.add_argument(
        "--mode", type=int, metavar="M", help="the harmonic of E to fit; default: 1"
    )


def with_window_filled_in(arguments: Sequence[str] | None) -> list[str]:
    """Give a bare --fit its two words, so that a folder or an override may follow either form."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    for place in reversed(range(words.index("--") if "--" in words else len(words))):
        following = "".join(words[place + 1 : place + 2])
        if words[place] == "--fit" and not re.fullmatch(
            r"[-+]?[\d.,]+(e[-+]?\d+)?", following, re.I
        ):
            words[place + 1 : place + 1] = [_CHOSEN, _CHOSEN]
    return words


def check_fit_options(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    """Refuse bad values, turn `fit` into a Window, and fill in the default mode."""
    if options.fit is None:
        if options.mode is not None:
            parser.error("--mode needs --fit")
        return
    options.mode = 1 if options.mode is None else options.mode
    try:
        options.fit = tuple(None if word == _CHOSEN else float(word) for word in options.fit)
        check_fit(options.fit, options.mode)
    except ValueError:
        parser.error(f"--fit takes two times T0 T1 or none, not {' '.join(options.fit)}")
    except InputError as error:
        parser.error(str(error))


def print_fit(folder: Path, window: Window, mode: int, picture_format: str) -> int:
    """Return the exit status: 0 done, 1 no fit, no root or no picture, 2 bad input."""
    try:
        result = analyse(folder, window, mode)
        print(report(result), flush=True)
        print_problems(result.failures, result.cautions)
        print(f"wrote {save_picture(draw_fit(result, folder), folder / f'fit.{picture_format}')}")
    except (ResultsError, OSError) as error:
        return fail(error)
    return 1 if result.failures else 0
