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
from vlasotile._figures.gantt import save_gantt, view_of
from vlasotile._linear.command import add_fit_options, check_fit_options, print_fit
from vlasotile._read.trace import require_trace
from vlasotile._trace.report import trace_report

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
    _check_trace_options(parser, options)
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
    parser.set_defaults(plots=[])
    return parser


def _check_trace_options(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    for name in ("rank", "step", "window", "chart"):
        if getattr(options, name) is not None and not options.trace:
            parser.error(f"--{name} needs --trace")
    if options.chart and options.chart.suffix not in (".png", ".pdf", ".svg"):
        parser.error(f"--chart must end in .png, .pdf or .svg, and {options.chart} does not")


def _report_traces(folders: list[Path], options: argparse.Namespace) -> Path:
    traces = [require_trace(folder) for folder in folders]
    views = [view_of(trace, options.rank, options.step, options.window) for trace in traces]
    for trace in traces:
        print(trace_report(trace, options.rank, options.step), end="\n\n")
    return save_gantt(views, options.chart or folders[0] / "trace.png")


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
