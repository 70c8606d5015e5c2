"""Reads how each run ended."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from vlasotile._launch import cause_of_failure
from vlasotile._scaling.folder import EXIT_STATUS, LOG, RUNS, TIMED_OUT
from vlasotile._scaling.point import Run

#: The keys of summary.json that a result keeps, besides the phases.
SUMMARY_KEYS = (
    "variant",
    "tile",
    "simd",
    "steps",
    "checksum",
    "loop_seconds",
    "updates_per_second",
)


@dataclass(frozen=True)
class Result:
    run: Run
    status: Literal["finished", "failed", "pending"]
    #: Of a finished run: SUMMARY_KEYS, and `<phase>_seconds` as the mean over ranks.
    summary: dict[str, Any] = field(default_factory=dict)
    #: Why it failed, or the warnings of a finished run.
    message: str = ""


def read_result(folder: Path, run: Run) -> Result:
    run_folder = folder / RUNS / run.name
    try:
        status = int((run_folder / EXIT_STATUS).read_text())
        log = (run_folder / LOG).read_text(errors="replace")
    except (FileNotFoundError, ValueError):
        return Result(run, "pending")
    if status == TIMED_OUT:
        return Result(run, "failed", message="stopped at timeout_minutes")
    if status != 0:
        return Result(run, "failed", message=f"exit status {status}: {cause_of_failure(log)}")
    try:
        summary = json.loads((run_folder / "summary.json").read_text())
        if fault := _fault(run, summary, log):
            return Result(run, "failed", message=fault)
        kept = {key: summary[key] for key in SUMMARY_KEYS}
        kept |= {f"{name}_seconds": of["mean"] for name, of in summary["phases"].items()}
    except (OSError, ValueError, KeyError, TypeError) as error:
        return Result(run, "failed", message=f"no sound summary.json: {error!r}")
    warnings = [line for line in log.splitlines() if line.startswith("warning: ")]
    return Result(run, "finished", kept, " ".join(warnings))


def _fault(run: Run, summary: dict[str, Any], log: str) -> str | None:
    """Return why a run that exited cleanly is not the one that was asked for."""
    layout = run.point.layout
    if summary["status"] != "finished":
        return f"its status is {summary['status']}"
    if (summary["ranks"], summary["threads"]) != (layout.ranks, layout.threads):
        return (
            f"it ran on {summary['ranks']} ranks of {summary['threads']} threads, not "
            f"{layout.ranks} of {layout.threads}; check OMP_THREAD_LIMIT, and that the launcher "
            "suits the program's MPI (srun may need --mpi=pmix)"
        )
    if "cannot be preloaded" in log:
        return cause_of_failure(log)
    if not (summary["loop_seconds"] > 0 and summary["updates_per_second"] > 0):
        return "it took no step, so there is nothing to time"
    return None


def disagreement(results: list[Result]) -> tuple[Result, Result] | None:
    """Return two runs that must have the same bits and do not, if there are any."""
    first: dict[object, Result] = {}
    for result in results:
        if result.status == "finished" and not result.run.point.emulate:
            summary = result.summary
            group = (result.run.point.physics, summary["tile"][1], summary["simd"])
            other = first.setdefault(group, result)
            if other.summary["checksum"] != summary["checksum"]:
                return other, result
    return None
