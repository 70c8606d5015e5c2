"""The text of results.csv and table.md."""

import csv
import io
import statistics
from collections.abc import Sequence
from dataclasses import asdict

from vlasotile._cells import csv_cell, markdown_table, markdown_text
from vlasotile._read.summary import SHARES
from vlasotile._scaling.analysis import (
    Row,
    at_largest_slowdown,
    curves_of,
    grouped,
    leaders_of,
    real_overheads,
    rivals_of,
    weak_fit,
)
from vlasotile._scaling.intervals import median_of
from vlasotile._scaling.point import shown
from vlasotile._scaling.results import SUMMARY_KEYS, Result
from vlasotile._scaling.study import Study
from vlasotile._wording import counted

_LAYOUT = "nodes x ranks x threads"
_VERDICTS = {-1: "faster", 0: "within noise", 1: "slower"}
#: What all runs of a study should have in common, as it is named in results.csv and in prose.
_CIRCUMSTANCES = {
    "commit": "commit",
    "compiler": "compiler",
    "mpi": "MPI",
    "openmp": "OpenMP",
    "cpu_model": "processor",
}


def results_csv(results: Sequence[Result]) -> str:
    """Return a row for each run, in the order of the study's rounds."""
    parts = [_record(result) for result in results]
    columns = [key for same in zip(*parts, strict=True) for part in same for key in part]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(columns)), lineterminator="\n")
    writer.writeheader()
    for record in parts:
        writer.writerow({key: csv_cell(shown(of)) for part in record for key, of in part.items()})
    return text.getvalue()


def _record(result: Result) -> list[dict[str, object]]:
    """Return the cells of a run, in groups of columns that stay together."""
    run, point = result.run, result.run.point
    return [
        {"run": run.name, "repeat": run.repeat, "status": result.status, "kind": result.kind},
        {**asdict(point.layout), "cores": point.layout.cores},
        {**point.settings, **point.growth},
        {**dict.fromkeys(SUMMARY_KEYS, ""), **result.summary},
        {"message": result.message},
    ]


def table_markdown(study: Study, rows: list[Row]) -> str:
    heads = [*study.axes, _LAYOUT, "kind", "runs", "median s", "spread", "speed-up", "efficiency"]
    heads += [
        "/ best",
        "reduction",
        "halo wait",
        "idle",
        "95% interval, s",
        "/ baseline",
        "verdict",
    ]
    blocks = [
        _caption(study, rows),
        markdown_table(heads, (_cells(study, row) for row in rows)),
        _winners(study, rows),
        _shares(study, rows),
        _fits(study, rows) if study.is_weak else "",
        overhead_note(rows),
        provenance_note(rows),
        _messages(study, rows),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _caption(study: Study, rows: list[Row]) -> str:
    point = rows[0].point
    fixed = [f"{key}={value}" for key, value in point.settings.items() if key not in study.axes]
    baseline = ", ".join(f"{key}={value}" for key, value in study.baseline.items())
    lines = [
        f"Study {study.name} of {study.case_name} on {study.machine.name}, "
        f"{study.machine.cores_per_node} cores a node.",
        f"Every run has {', '.join(fixed)}." if fixed else "",
        f"Weak scaling: the layout sets {', '.join(point.growth)}." if point.growth else "",
        "Times and shares are those of the traced steps." if study.timed_steps == "traced" else "",
        f"The baseline is {baseline or 'the first row with the same problem and cores'}.",
    ]
    return "\n".join(map(markdown_text, filter(None, lines)))


def _labels(study: Study, row: Row) -> list[str]:
    return [*(row.point.settings.get(key, "") for key in study.axes), str(row.point.layout)]


def _cells(study: Study, row: Row) -> list[str]:
    by_status = grouped(row.results, lambda result: result.status)
    counts = [str(len(row.times))] if row.times else []
    counts += [f"{len(of)} {status}" for status, of in by_status.items() if status != "finished"]
    cells = [*_labels(study, row), row.kind, ", ".join(counts)]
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
        _number(row.mean("reduction_share"), ".1%"),
        _number(row.mean("halo_wait_share"), ".1%"),
        f"{row.part_of_loop('idle'):.1%}",
        median_of(row.times).span(".3g"),
        *_against_baseline(row),
    ]


def _against_baseline(row: Row) -> list[str]:
    if row.baseline is None:
        return []
    if row.baseline is row:
        return ["1.00", "baseline"]
    ratio = row.over(row.baseline)
    return [f"{ratio:.2f}", _VERDICTS[ratio.side] if ratio.interval else "too few runs"]


def _number(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _winners(study: Study, rows: list[Row]) -> str:
    lines = []
    for rivals in (rivals for rivals in rivals_of(at_largest_slowdown(rows)) if len(rivals) > 1):
        fastest, *level = (f"[{study.describe(row.point)}]" for row in leaders_of(rivals))
        if level:
            verdict = f"no winner: {fastest} is within the noise of {' and '.join(level)}"
        else:
            verdict = f"{fastest} is the fastest"
        cores = counted(rivals[0].point.layout.cores, "core")
        lines.append("- " + markdown_text(f"{cores}, {verdict}."))
    return "\n".join(lines)


def _shares(study: Study, rows: list[Row]) -> str:
    times = ("setup", "output", "total")
    heads = [*study.axes, _LAYOUT, *(name.replace("_", " ") for name in SHARES)]
    overheads = real_overheads(rows)
    heads += [f"{name} s" for name in times] + ["real overhead"] * bool(overheads)
    lines = [
        _labels(study, row)
        + [_number(row.mean(f"{name}_share"), ".1%") for name in SHARES]
        + [_number(row.mean(f"{name}_seconds"), ".3g") for name in times]
        + [_number(overheads.get(row.point), ".1%")] * bool(overheads)
        for row in rows
        if row.values("compute_share")
    ]
    return markdown_table(heads, lines) if lines else ""


def _fits(study: Study, rows: list[Row]) -> str:
    fits = [
        [label, f"{fit.constant:.4g}", f"{fit.per_core:.3g}", f"{fit.largest_residual:.1%}"]
        for label, curve in curves_of(study, rows).items()
        if (fit := weak_fit(curve))
    ]
    if not fits:
        return "A fit of constant plus linear cost needs three counts of cores."
    heads = ["fit of a + b cores", "a, s", "b, s a core", "largest miss"]
    return markdown_table(heads, fits)


def overhead_note(rows: list[Row]) -> str:
    if not (overheads := real_overheads(rows).values()):
        return ""
    return (
        f"At the largest slowdown, the real machine adds {statistics.median(overheads):.1%} to the "
        f"median point, and at most {max(overheads):.1%}."
    )


def provenance_note(rows: list[Row]) -> str:
    """Say what ran where and when, and warn of what differs between runs."""

    def distinct(key: str) -> list[str]:
        return sorted({str(value) for row in rows for value in row.values(key)})

    if not (dates := distinct("date")):
        return ""
    hosts = {host for listed in distinct("hosts") for host in listed.split()}
    lines = [f"Run from {dates[0]} to {dates[-1]}, on {counted(len(hosts), 'host')}."]
    for key, name in _CIRCUMSTANCES.items():
        values = distinct(key)
        warning = " (warning: the runs differ in this)" if len(values) > 1 else ""
        lines.append(f"- {name}: {' or '.join(values)}{warning}")
    if any(len(set(row.values("variables"))) > 1 for row in rows):
        lines.append("- warning: runs of one point differ in their variables; see results.csv")
    return "\n".join(map(markdown_text, lines))


def _messages(study: Study, rows: list[Row]) -> str:
    """List each cause of failure and each warning once."""
    noted = (result for row in rows for result in row.results if result.message)
    lines = []
    for (status, message), results in grouped(noted, lambda r: (r.status, r.message)).items():
        run = results[0].run
        others = f" and {len(results) - 1} more" if len(results) > 1 else ""
        about = f"({study.describe(run.point)}){others} {status}: {message}"
        lines.append(f"- `{run.name}` {markdown_text(about)}")
    return "\n".join(lines)
