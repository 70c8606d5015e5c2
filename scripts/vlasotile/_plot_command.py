"""The command vlasotile-plot, which scripts/plot runs."""

import argparse
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from vlasotile._command import add_format_option, exit_status, print_problems
from vlasotile._errors import InputError, NothingToPlotError, ResultsError, require_folder
from vlasotile._figures.catalogue import PICTURES, options_of
from vlasotile._figures.evolution import plot_animation
from vlasotile._figures.gantt import DOTS_PER_INCH, save_gantt, view_of
from vlasotile._figures.layout import save_picture
from vlasotile._linear.command import (
    add_fit_options,
    check_fit_options,
    print_fit,
    with_window_filled_in,
)
from vlasotile._read.trace import require_trace
from vlasotile._read.zoom import check_view
from vlasotile._trace.report import trace_report

#: The pictures that the option of the same name adds.
ADDED = {
    "phase-space": "f, and a zoom with contours on where it has changed most",
    "mean-f": "the mean of f over x at several times",
    "profiles": "n, u, T and phi against x",
    "modes": "the harmonics of E together",
    "change": "f less its initial state",
    "field": "E against x and t, and against k and omega",
    "animate": "animation.gif, with phase space snapshot by snapshot",
}
_DRAW: dict[str, Callable[..., Any]] = {**PICTURES, "animate": plot_animation}
_VIEW = ("log", "x_range", "v_range", "t_range", "time", "species")


def main(arguments: Sequence[str] | None = None) -> int:
    """Return the exit status: 0 done, 1 a picture or a fit could not be made, 2 bad input."""
    parser = _parser()
    options = parser.parse_args(with_window_filled_in(arguments))
    check_fit_options(parser, options)
    _check_trace_options(parser, options)
    _check_view_options(parser, options)
    with warnings.catch_warnings(record=True) as caught:
        errors = _write_pictures(options)
    # Pictures that are made from the same file meet the same faults, which are printed once.
    print_problems(errors, [warning.message for warning in caught])
    statuses = [exit_status(error) for error in errors]
    if options.fit and all(folder.is_dir() for folder in options.folders):
        statuses += [
            print_fit(folder, options.fit, options.mode, options.format)
            for folder in options.folders
        ]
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
    add_format_option(parser)
    add_fit_options(parser, "write fit.png, with linear theory, in place of the usual pictures")

    add = parser.add_argument_group("more pictures, each in a file of its name").add_argument
    for name, content in ADDED.items():
        add(f"--{name}", dest="added", action="append_const", const=name, help=content)
    parser.set_defaults(added=[])

    add = parser.add_argument_group("what the pictures show").add_argument
    add("--log", action="store_true", default=None, help="f on a log scale")
    for axis in "xvt":
        pair: dict[str, Any] = {"metavar": ("FROM", "TO"), "nargs": 2, "type": float}
        add(f"--{axis}-range", **pair, help=f"only this range of {axis}")
    add("--time", metavar="T", type=float, help="the snapshot nearest to T; default: the last")
    add("--species", metavar="NAME", help="only this species")

    add = parser.add_argument_group("traces").add_argument
    add(
        "--trace",
        action="store_true",
        help="print each trace's overlap, idle time, imbalance and critical path, and draw only "
        "the traces, in one chart",
    )
    add("--rank", metavar="R", type=int, help="draw this rank alone, and list its threads")
    add("--step", metavar="N", type=int, help="draw and analyse this step alone")
    add("--window", metavar=("FROM", "TO"), nargs=2, type=float, help="draw these milliseconds")
    add("--chart", metavar="FILE", type=Path, help="a .png, .pdf or .svg; default: DIR/trace.png")
    return parser


def _check_trace_options(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    for name in ("rank", "step", "window", "chart"):
        if getattr(options, name) is not None and not options.trace:
            parser.error(f"--{name} needs --trace")
    if options.chart and options.chart.suffix not in (".png", ".pdf", ".svg"):
        parser.error(f"--chart must end in .png, .pdf or .svg, and {options.chart} does not")


def _check_view_options(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    """Collect them in `view`, and refuse any that would change no picture."""
    options.view = {name: getattr(options, name) for name in _VIEW}
    options.view = {name: value for name, value in options.view.items() if value is not None}
    usual = (
        []
        if options.trace or options.fit
        else ["comparison" if options.folders[1:] else "overview"]
    )
    for name in options.view:
        takers = [picture for picture, draw in _DRAW.items() if name in options_of(draw)]
        if not set(takers) & {*usual, *options.added}:
            flags = ", ".join(f"--{picture}" for picture in takers if picture in ADDED)
            parser.error(
                f"--{name.replace('_', '-')} changes none of these pictures; it is for the "
                f"overview of one DIR, and for {flags}"
            )
    try:
        check_view(options.view)
    except InputError as error:
        parser.error(str(error))


def _report_traces(folders: list[Path], options: argparse.Namespace) -> Path:
    traces = [require_trace(folder) for folder in folders]
    views = [view_of(trace, options.rank, options.step, options.window) for trace in traces]
    for trace in traces:
        print(trace_report(trace, options.rank, options.step), end="\n\n")
    return save_gantt(views, options.chart or folders[0] / f"trace.{options.format}")


def _write(name: str, folder: Path, options: argparse.Namespace, **more: Any) -> Path:
    view = {key: value for key, value in options.view.items() if key in options_of(_DRAW[name])}
    if name == "animate":
        return plot_animation(folder, **view)
    figure, path = PICTURES[name](folder, **view, **more), folder / f"{name}.{options.format}"
    return (
        save_picture(figure, path, DOTS_PER_INCH) if name == "trace" else save_picture(figure, path)
    )


def _write_pictures(options: argparse.Namespace) -> list[Exception]:
    """Write each picture that can be made, and return the errors that are worth reporting."""
    try:
        folders = [require_folder(folder) for folder in options.folders]
    except ResultsError as error:
        return [error]
    errors: list[Exception]
    if options.trace:
        errors = _write_each([partial(_report_traces, folders, options)])
    elif options.fit:
        errors = []
    elif len(folders) == 1:
        errors = _write_usual_pictures(folders[0], options)
    else:
        errors = _write_each(
            [partial(_write, "comparison", folders[0], options, others=folders[1:])]
        )
    added = dict.fromkeys(options.added)
    return errors + _write_each(
        [partial(_write, name, of, options) for of in folders for name in added]
    )


def _write_usual_pictures(folder: Path, options: argparse.Namespace) -> list[Exception]:
    """Missing data is an error only if both pictures lack theirs, or an option needs it."""
    overview, trace = (
        _write_each([partial(_write, name, folder, options)]) for name in ("overview", "trace")
    )
    faults = [error for error in overview + trace if not isinstance(error, NothingToPlotError)]
    if overview and not faults and (trace or options.view):
        return overview
    return faults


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
