"""The table and the picture that a scan ends in."""

import csv
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from vlasotile._linear.analysis import Analysis
from vlasotile._linear.dispersion import Complexes, Dispersion, Reals

_MISSING = complex(math.nan, math.nan)
_COLUMNS = ("k", "omega", "gamma", "omega_theory", "gamma_theory", "wave", "status", "remarks")


@dataclass(frozen=True)
class Point:
    """One value of the scan. Without an analysis, the run failed."""

    value: str
    analysis: Analysis | None
    failures: list[str]
    cautions: list[str]

    @property
    def fit(self) -> complex:
        return self.analysis.wave.value if self.analysis and self.analysis.wave else _MISSING

    @property
    def theory(self) -> complex:
        return self.analysis.root.value if self.analysis and self.analysis.root else _MISSING


def _rows(key: str, points: list[Point], number_format: str) -> list[list[str]]:
    rows = [[key, *_COLUMNS]]
    for point in points:
        k = point.analysis.k if point.analysis else math.nan
        kind = point.analysis.wave.kind if point.analysis and point.analysis.wave else ""
        numbers = k, point.fit.real, point.fit.imag, point.theory.real, point.theory.imag
        cells = ["" if math.isnan(number) else format(number, number_format) for number in numbers]
        status = "failed" if point.failures else "ok"
        rows.append([point.value, *cells, kind, status, "; ".join(point.failures + point.cautions)])
    return rows


def write_table(path: Path, key: str, points: list[Point]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(_rows(key, points, ".10g"))


def printed_table(key: str, points: list[Point]) -> str:
    """Return the table without its remarks, which are printed as they arise."""
    rows = [[cell or "-" for cell in row[:-1]] for row in _rows(key, points, ".6g")]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in rows)


def theory_curve(points: list[Point]) -> tuple[Reals, Complexes]:
    """Return the runs' roots by value; if only k changes, also the roots between them."""
    points = sorted(points, key=lambda point: float(point.value))
    values = np.array([float(point.value) for point in points])
    roots = np.array([point.theory for point in points], dtype=np.complex128)
    dispersion = _shared_dispersion(points)
    if dispersion is None:
        return values, roots
    known = np.isfinite(roots)
    ks = [point.analysis.k for point in points if point.analysis and point.analysis.root]
    dense = np.union1d(values[known], np.linspace(values[known][0], values[known][-1], 60))
    curve = np.full(len(dense), _MISSING)
    for index, value in enumerate(dense):
        k = np.interp(value, values[known], ks)
        guess = np.interp(value, values[known], roots[known])
        for root in dispersion.roots_from(float(k), [complex(guess)]):
            curve[index] = root.value if root.trusted else _MISSING
    return dense, curve


def _shared_dispersion(points: list[Point]) -> Dispersion | None:
    """Return the runs' one dispersion relation, if they have one and k is a multiple of the key."""
    runs = [
        (float(point.value) / point.analysis.k, point.analysis.dispersion)
        for point in points
        if point.analysis and point.analysis.root and point.analysis.dispersion
    ]
    if len(runs) < 2:
        return None
    ratio, first = runs[0]
    same = all(math.isclose(other, ratio) and _same(first, second) for other, second in runs)
    return first if same else None


def _same(first: Dispersion, second: Dispersion) -> bool:
    return len(first.species) == len(second.species) and all(
        a.strength == b.strength and np.array_equal(a.v, b.v) and np.allclose(a.f, b.f, 1e-9, 0)
        for a, b in zip(first.species, second.species, strict=True)
    )


def write_picture(path: Path, key: str, points: list[Point]) -> None:
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    values = np.array([float(point.value) for point in points])
    fits = np.array([point.fit for point in points])
    theories = np.array([point.theory for point in points])
    abscissae, curve = theory_curve(points)
    parts = ((np.imag, r"rate $\gamma$"), (np.real, r"frequency $\omega$"))
    for axes, (part, label) in zip(figure.subplots(1, 2), parts, strict=True):
        axes.plot(abscissae, part(curve), "C1-", label="linear theory")
        axes.plot(values, part(theories), "C1.")
        axes.plot(values, part(fits), "C0o", fillstyle="none", markersize=8, label="fit")
        for index, value in enumerate(values[np.isnan(fits)]):
            axes.axvline(value, color="C3", linestyle=":", label=None if index else "failed")
        axes.set(xlabel=key.removeprefix("constants."), ylabel=label)
        axes.grid(alpha=0.3)
    figure.axes[0].legend()
    figure.savefig(path, dpi=110)
