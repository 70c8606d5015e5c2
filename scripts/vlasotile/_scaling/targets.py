"""Prints the CMake targets that scripts/scaling must build for its command line."""

import io
import sys
from contextlib import redirect_stdout

from vlasotile._command import fail
from vlasotile._errors import InputError
from vlasotile._scaling.command import parse, study_of
from vlasotile._scaling.point import CMAKE_TARGETS


def main() -> int:
    # --help needs no target, and the command itself prints it afterwards.
    with redirect_stdout(io.StringIO()):
        options = parse(None)
    if options.build or options.collect:
        return 0
    try:
        print(*(CMAKE_TARGETS[name] for name in study_of(options).programs))
    except InputError as error:
        return fail(error)
    return 0


if __name__ == "__main__":
    sys.exit(main())
