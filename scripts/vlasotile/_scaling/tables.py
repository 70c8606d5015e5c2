"""The text of results.csv and table.md."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from vlasotile._scaling.analysis import Row, curves_of, grouped, weak_fit
from vlasotile._scaling.point import shown
from vlasotile._scaling.results import SUMMARY_KEYS, Result
from vlasotile._scaling.study import Study

_SHARES = {"reduction": "reduction", "halo wait": "ghost_wait", "idle": "idle"}


def results_csv(results: Sequence[Result]) -> str:
    """Return a row for each run, in the order of the study's rounds."""
    parts = [_record(result) for result in results]
    columns = [key for same in zip(*parts, strict=True) for part in same for key in part]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(columns)), lineterminator="\n")
    writer.writeheader()
    writer.writerows({k: shown(v) for part in record for k, v in part.items()} for record in parts)
    return text.getvalue()


def _record(result: Result) -> list[dict[str, object]]:
    """Return the cells of a run, in groups of columns that stay together."""
    run, point = result.run, result.run.point
    return [
        {"run": run.name, "repeat": run.repeat, "status": result.status, "kind": point.kind},
        {**asdict(point.layout), "cores": point.layout.cores},
        {**point.settings, **point.growth},
        {**dict.fromkeys(SUMMARY_KEYS, ""), **result.summary},
        {"message": result.message},
    ]


def table_markdown(study: Study, rows: list[Row]) -> str:
    heads = [*study.axes, "nodes x ranks x threads", "kind", "runs", "median s", "spread"]
    heads += ["speed-up", "efficiency", "/ best", *_SHARES]
    blocks = [
        _caption(study, rows),
        _table(heads, (_cells(study, row) for row in rows)),
        _fits(study, rows) if study.is_weak else "",
        _messages(study, rows),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _caption(study: Study, rows: list[Row]) -> str:
    point = rows[0].point
    fixed = [f"`{key}={value}`" for key, value in point.settings.items() if key not in study.axes]
    growing = [f"`{key}`" for key in point.growth]
    return (
        f"Study `{study.name}` of `{study.case.name}` on {study.machine.name}, "
        f"{study.machine.cores_per_node} cores a node."
        + (f"\nEvery run has {_one_line(', '.join(fixed))}." if fixed else "")
        + (f"\nWeak scaling: the layout sets {', '.join(growing)}." if growing else "")
    )


def _cells(study: Study, row: Row) -> list[str]:
    point = row.point
    by_status = grouped(row.results, lambda result: result.status)
    counts = [str(len(row.times))] if row.times else []
    counts += [f"{len(of)} {status}" for status, of in by_status.items() if status != "finished"]
    cells = [point.settings.get(key, "") for key in study.axes]
    cells += [str(point.layout), point.kind, ", ".join(counts)]
    if not row.times:
        return cells
    spread = (max(row.times) - min(row.times)) / row.seconds if len(row.times) > 1 else None
    return [
        *cells,
        f"{row.seconds:.4g}",
        _number(spread, ".0%"),
        _number(row.speed_up, ".2f"),
        _number(row.efficiency, ".0%"),
        _number(row.over_best, ".2f"),
        *(f"{row.share(phase):.1%}" for phase in _SHARES.values()),
    ]


def _number(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _fits(study: Study, rows: list[Row]) -> str:
    fits = [
        [label, f"{fit.constant:.4g}", f"{fit.per_core:.3g}", f"{fit.largest_residual:.1%}"]
        for label, curve in curves_of(study, rows).items()
        if (fit := weak_fit(curve))
    ]
    if not fits:
        return "A fit of constant plus linear cost needs three counts of cores."
    heads = ["fit of a + b cores", "a, s", "b, s a core", "largest miss"]
    return _table(heads, fits)


def _messages(study: Study, rows: list[Row]) -> str:
    """List each cause of failure and each warning once."""
    noted = (result for row in rows for result in row.results if result.message)
    lines = []
    for (status, message), results in grouped(noted, lambda r: (r.status, r.message)).items():
        run = results[0].run
        others = f" and {len(results) - 1} more" if len(results) > 1 else ""
        subject = f"`{run.name}` ({study.describe(run.point)}){others}"
        lines.append(_one_line(f"- {subject} {status}: {message}"))
    return "\n".join(lines)


def _table(heads: list[str], rows: Iterable[list[str]]) -> str:
    def line(cells: list[str]) -> str:
        padded = cells + [""] * (len(heads) - len(cells))
        escaped = (_one_line(cell).replace("|", r"\|").replace("*", r"\*") for cell in padded)
        return f"| {' | '.join(escaped)} |"

    return "\n".join([line(heads), "|" + "---|" * len(heads), *map(line, rows)])


def _one_line(text: str) -> str:
    return " ".join(text.split())
