"""The command vlasotile-plot, which scripts/plot runs."""

import argparse
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import vlasotile
from vlasotile._command import exit_status, print_problems
from vlasotile._errors import NothingToPlotError, ResultsError, require_folder
from vlasotile._linear.command import add_fit_options, check_fit_options, print_fit

OPTIONS = {
    "--animate": (vlasotile.plot_animation, "animation.gif: phase space, snapshot by snapshot"),
    "--change": (vlasotile.plot_change, "change.png: f less its initial state"),
    "--field": (vlasotile.plot_field, "field.png: E against x and t, and against k and omega"),
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Return the exit status: 0 done, 1 a picture or a fit could not be made, 2 bad input."""
    parser = _parser()
    options = parser.parse_args(arguments)
    check_fit_options(parser, options)
    with warnings.catch_warnings(record=True) as caught:
        errors = _write_pictures(options)
    # Pictures that are made from the same file meet the same faults, which are printed once.
    print_problems(errors, [warning.message for warning in caught])
    statuses = [exit_status(error) for error in errors]
    if options.fit and all(folder.is_dir() for folder in options.folders):
        statuses += [print_fit(folder, options.fit, options.mode) for folder in options.folders]
    return max(statuses, default=0)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="vlasotile-plot",
        description="Write DIR/overview.png: phase space, field energy and conservation errors. "
        "If DIR holds trace.json, also write DIR/trace.png: what each thread did, and when. "
        "Given several runs, write comparison.png into the first DIR instead.",
    )
    parser.add_argument(
        "folders", metavar="DIR", nargs="+", type=Path, help="the output folder of a run"
    )
    for option, (plot, picture) in OPTIONS.items():
        parser.add_argument(
            option, dest="plots", action="append_const", const=plot, help=f"also write {picture}"
        )
    add_fit_options(parser)
    parser.set_defaults(plots=[])
    return parser


def _write_pictures(options: argparse.Namespace) -> list[Exception]:
    """Write each picture that can be made, and return the errors that are worth reporting."""
    try:
        folders = [require_folder(folder) for folder in options.folders]
    except ResultsError as error:
        return [error]
    errors: list[Exception]
    if options.fit:
        errors = []
    elif len(folders) == 1:
        errors = _write_usual_pictures(folders[0])
    else:
        errors = _write_each([partial(vlasotile.plot_comparison, folders)])
    for folder in folders:
        errors += _write_each([partial(plot, folder) for plot in dict.fromkeys(options.plots)])
    return errors


def _write_usual_pictures(folder: Path) -> list[Exception]:
    """A picture that lacks its data is an error only if the other does too."""
    plots = (vlasotile.plot_overview, vlasotile.plot_trace)
    errors = _write_each([partial(plot, folder) for plot in plots])
    faults = [error for error in errors if not isinstance(error, NothingToPlotError)]
    return errors[:1] if len(errors) - len(faults) == len(plots) else faults


def _write_each(pictures: Sequence[Callable[[], Path]]) -> list[Exception]:
    errors: list[Exception] = []
    for picture in pictures:
        try:
            print(f"wrote {picture()}")
        except (ResultsError, OSError) as error:
            errors.append(error)
    return errors


if __name__ == "__main__":
    sys.exit(main())
