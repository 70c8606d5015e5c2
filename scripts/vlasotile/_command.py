"""What the commands share: how they report problems, and their exit statuses."""

import argparse
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from vlasotile import _programs
from vlasotile._batch import BatchOptions
from vlasotile._case import Case
from vlasotile._errors import InputError, ResultsError, RunError
from vlasotile._figures.layout import FORMATS
from vlasotile._solve import folder_flags


def positive_count(text: str) -> int:
    """The type of an option."""
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"needs a positive whole number, not {text!r}")
    return int(text)


def add_format_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        choices=FORMATS,
        default="png",
        type=str.lower,
        help="of the pictures; default: png",
    )


def add_case_arguments(parser: argparse.ArgumentParser, overrides: str, output: str) -> None:
    """Add those of a command that runs a case. The texts are the help and the default folder."""
    add = parser.add_argument
    add("case", metavar="CASE.toml", type=Path)
    add("overrides", metavar="KEY=VALUE", nargs="*", default=[], type=_override, help=overrides)
    add("-o", "--output", metavar="DIR", type=Path, help=f"default: {output}")
    add("--build", metavar="DIR", type=Path, help=_programs.HELP)


def add_batch_options(parser: argparse.ArgumentParser) -> None:
    """Add those of a command that runs cases side by side."""
    add = parser.add_mutually_exclusive_group().add_argument
    add("--overwrite", action="store_true", help="replace the results in DIR")
    add(
        "--restart",
        action="store_true",
        help="keep the finished runs in DIR, and go on with the rest",
    )
    count: dict[str, Any] = {"metavar": "N", "type": positive_count}
    parser.add_argument("-n", "--ranks", **count, default=1, help="MPI ranks of a run; default: 1")
    parser.add_argument(
        "-j", "--jobs", **count, help="runs at once; default: as many as the cores and memory hold"
    )


def batch_options_of(options: argparse.Namespace) -> BatchOptions:
    flags = folder_flags(options.output, overwrite=options.overwrite, restart=options.restart)
    return BatchOptions(flags, options.ranks, jobs=options.jobs)


def _override(word: str) -> tuple[str, str]:
    key, equals, value = word.partition("=")
    if not (key and equals and value):
        raise argparse.ArgumentTypeError(f"{word!r} is not KEY=VALUE, as in time.dt=0.05")
    return key.strip(), value


def case_of(options: argparse.Namespace, overrides: Sequence[tuple[str, str]]) -> Case:
    """Return the case of those arguments. The overrides apply in their order."""
    programs = _programs.programs_of_command(options.build)
    programs.require(_programs.SOLVER)
    case = Case(options.case, programs)
    for key, value in overrides:
        case = case.overridden({key: value})
    return case


def exit_status(error: Exception | str) -> int:
    """Return 2 for bad input, and 1 for any other failure."""
    return 2 if isinstance(error, InputError | ResultsError) else 1


def fail(error: Exception | str) -> int:
    """Print the error, and return its exit status."""
    print(f"error: {error}", file=sys.stderr)
    return exit_status(error)


def print_problems(errors: Sequence[object], warnings: Sequence[object], prefix: str = "") -> None:
    """Print each distinct error and warning once."""
    for kind, messages in (("error", errors), ("warning", warnings)):
        for message in dict.fromkeys(map(str, messages)):
            print(f"{kind}: {prefix}{message}", file=sys.stderr)


def run_command(work: Callable[[], int], advice_if_interrupted: str) -> int:
    """Return the exit status of work that launches the program; 130 after SIGINT or SIGTERM."""
    # As an exception, the signal also ends the ranks.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print_problems([], [message])
            return work()
    except (InputError, ResultsError, RunError, OSError) as error:
        return fail(error)
    except KeyboardInterrupt:
        print(f"interrupted; {advice_if_interrupted}", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)


def run_batch_command(
    work: Callable[[argparse.Namespace], int], options: argparse.Namespace
) -> int:
    """The same for a command that runs cases side by side, and so can be restarted."""
    advice = f"the runs so far are in {options.output}, and --restart goes on with them"
    return run_command(lambda: work(options), advice)
