"""The command vlasotile-roots, which scripts/roots runs."""

import argparse
import csv
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from vlasotile._arrays import Complexes, Reals
from vlasotile._command import (
    add_case_arguments,
    add_format_option,
    case_of,
    fail,
    positive_count,
    print_problems,
    run_command,
)
from vlasotile._errors import InputError, NoRootError
from vlasotile._figures.layout import new_figure, save_picture, set_heading
from vlasotile._linear.theory import branches_over, theory_of_case, wavenumbers
from vlasotile._scan.values import values_in

_POINTS_ON_A_CURVE = 200


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="vlasotile-roots",
        description="Solve the dispersion relation of a case's initial f, without a time step, and "
        "write omega(k) and gamma(k) to roots.csv and roots.png.",
        epilog="Exit status: 0 done, 1 no theory or no root, 2 bad input, 130 interrupted.",
        allow_abbrev=False,
    )
    add_case_arguments(parser, "overrides of the case", "output/<stem of CASE>-roots")
    parser.add_argument(
        "--k",
        metavar="FIRST:LAST[:COUNT]",
        help="the wavenumbers, or A,B,C; default: from 0.1 to 2.5 times that of mode 1",
    )
    parser.add_argument(
        "--branches",
        metavar="N",
        type=positive_count,
        default=4,
        help="how many of the least damped to draw; default: 4",
    )
    add_format_option(parser)
    options = parser.parse_intermixed_args(arguments)
    if options.k is not None:
        text = options.k + f":{_POINTS_ON_A_CURVE}" * (options.k.count(":") == 1)
        try:
            options.k = np.sort(wavenumbers(values_in(text)))
        except InputError:
            parser.error(f"--k needs FIRST:LAST[:COUNT] or A,B,C, all above 0, not {options.k}")
    options.output = options.output or Path("output", f"{options.case.stem}-roots")
    return options


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(arguments)
    try:
        return run_command(lambda: _solve(options), "nothing was written")
    except NoRootError as error:
        return fail(f"no theory: {error}")


def _solve(options: argparse.Namespace) -> int:
    case = case_of(options, options.overrides)
    dispersion, first_k, warnings = theory_of_case(case, for_mode_1=False)
    print_problems([], warnings)
    ks = first_k * np.linspace(0.1, 2.5, 241) if options.k is None else options.k
    branches = branches_over(dispersion, ks).to_numpy()
    print(_summary(ks, branches[:, : options.branches]))
    options.output.mkdir(parents=True, exist_ok=True)
    with (options.output / "roots.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [
            (f"{k:.10g}", number, f"{root.real:.10g}", f"{root.imag:.10g}")
            for number, branch in enumerate(branches.T)
            for k, root in zip(ks, branch, strict=True)
            if np.isfinite(root)
        ]
        csv.writer(file, lineterminator="\n").writerows([("k", "branch", "omega", "gamma"), *rows])
    figure = roots_figure(ks, branches[:, : options.branches], options.case.stem)
    picture = save_picture(figure, options.output / f"roots.{options.format}")
    print(f"wrote roots.csv and {picture.name} in {options.output}")
    return 0


def _summary(ks: Reals, branches: Complexes) -> str:
    lines = ["branch   least damped at k         omega         gamma"]
    for number, branch in enumerate(branches.T):
        at = np.nanargmax(branch.imag)
        lines.append(f"{number:>6}{ks[at]:>20.6g}{branch[at].real:>14.6g}{branch[at].imag:>14.6g}")
    return "\n".join(lines)


def roots_figure(ks: Reals, branches: Complexes, name: str) -> Figure:
    """Return omega(k) and gamma(k), with a curve for each column of `branches`."""
    figure = new_figure(10, 4)
    frequency, rate = figure.subplots(1, 2)
    for number, branch in enumerate(branches.T):
        # Mirrored branches have the same gamma, and would hide each other if all were solid.
        style = "-" if number == 0 else ("--", ":", "-.")[(number - 1) % 3]
        style += "o" if len(ks) < 30 else ""
        frequency.plot(ks, branch.real, style, label=f"branch {number}")
        rate.plot(ks, branch.imag, style)
    fastest = np.nanmax(branches.imag)
    if fastest > 0 and np.nanmin(branches.imag) < -3 * fastest:
        rate.set_ylim(-1.5 * fastest, 1.2 * fastest)  # Strong damping would flatten the growth.
    for axes, label in ((frequency, r"frequency $\omega$"), (rate, r"rate $\gamma$")):
        axes.set(xlabel="$k$", ylabel=label)
        axes.grid(alpha=0.25)
    frequency.legend(fontsize=9)
    set_heading(figure, f"{name}: the roots of the dispersion relation")
    return figure


if __name__ == "__main__":
    sys.exit(main())
