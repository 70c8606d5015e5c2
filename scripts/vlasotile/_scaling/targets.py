"""Prints the CMake targets that scripts/scaling must build for its command line."""

import io
import os
import sys
from contextlib import redirect_stdout

from vlasotile._command import fail
from vlasotile._errors import InputError
from vlasotile._programs import CMAKE_TARGETS
from vlasotile._scaling.command import parse
from vlasotile._scaling.plan import plan_of


def main() -> int:
    # --help needs no target, and the command itself prints it afterwards.
    with redirect_stdout(io.StringIO()):
        options = parse(None)
    if options.build or options.collect or options.study.is_dir() or os.environ.get("VLASOTILE"):
        return 0
    try:
        names = {name for member in plan_of(options).members for name in member.study.programs}
    except InputError as error:
        return fail(error)
    print(*(CMAKE_TARGETS[name] for name in sorted(names)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
