"""What the commands share: how they report problems, and their exit statuses."""

import argparse
import signal
import sys
from collections.abc import Callable, Sequence

from vlasotile._errors import InputError, ResultsError
from vlasotile._launch import LaunchError


def positive_count(text: str) -> int:
    """The type of an option."""
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"needs a positive whole number, not {text!r}")
    return int(text)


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
        return work()
    except (InputError, LaunchError, OSError) as error:
        return fail(error)
    except KeyboardInterrupt:
        print(f"interrupted; {advice_if_interrupted}", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)
