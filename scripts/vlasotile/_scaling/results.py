"""Reads how each run ended."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from vlasotile._errors import ResultsError
from vlasotile._launch import cause_of_failure
from vlasotile._read.trace import require_trace
from vlasotile._scaling.folder import EXIT_STATUS, LOG, RUNS, TIMED_OUT
from vlasotile._scaling.point import Run, kind_of
from vlasotile._trace.accounts import accounts_of
from vlasotile._trace.segments import cycles_of, innermost_segments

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
#: Those that it keeps if they are there. Release 0.1.0 wrote only some.
_FURTHER_KEYS = ("decomposition", "reduction", "setup_seconds", "output_seconds", "total_seconds")


@dataclass(frozen=True)
class Result:
    run: Run
    status: Literal["finished", "failed", "pending"]
    #: Of a finished run: SUMMARY_KEYS, `<phase>_seconds` as the mean over ranks, `<share>_share`,
    #: and more, named as in results.csv.
    summary: dict[str, Any] = field(default_factory=dict)
    #: Why it failed, or the warnings of a finished run.
    message: str = ""

    @property
    def is_oversubscribed(self) -> bool:
        """By its layout, or by where the program found its threads."""
        return self.run.point.oversubscribed or "threads share a core" in self.message

    @property
    def kind(self) -> str:
        return kind_of(self.run.point.is_emulated, self.is_oversubscribed)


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
        kept |= {f"{name}_share": share for name, share in summary.get("shares", {}).items()}
        kept |= {key: summary[key] for key in _FURTHER_KEYS if key in summary}
        kept |= _provenance(summary["provenance"]) if "provenance" in summary else {}
    except (OSError, ValueError, KeyError, TypeError) as error:
        return Result(run, "failed", message=f"no sound summary.json: {error!r}")
    warnings = [line for line in log.splitlines() if line.startswith("warning: ")]
    nodes, hosts = run.point.layout.nodes, len(kept.get("hosts", "").split())
    if hosts not in (0, nodes) and not run.point.emulate:
        warnings.append(f"warning: it ran on {hosts} hosts, not {nodes}; check the launcher")
    return Result(run, "finished", kept, " ".join(warnings))


def with_traced_times(folder: Path, result: Result) -> Result:
    """Take the shares from the trace, and add `traced_step_seconds`, the mean of its steps."""
    if not result.summary:
        return result
    try:
        trace = require_trace(folder / RUNS / result.run.name)
    except ResultsError as error:
        return Result(result.run, "failed", message=str(error))
    accounts = accounts_of(trace, innermost_segments(trace), cycles_of(trace))
    figures = {f"{name}_share": share for name, share in accounts.shares.items()}
    figures["traced_step_seconds"] = 1e-6 * accounts.microseconds / len(trace.steps)
    return replace(result, summary=result.summary | figures)


def _provenance(about: dict[str, Any]) -> dict[str, str]:
    info = about["info"]
    return {
        **{key: about[key] for key in ("commit", "date", "cpu_model")},
        "hosts": " ".join(about["hosts"]),
        "compiler": f"{info['compiler']} {info['flags']}",
        # What follows the last comma is the thread level or count, which belong to the point.
        "mpi": info["MPI"].rpartition(",")[0],
        "openmp": info["OpenMP"].rpartition(",")[0],
        "variables": " ".join(f"{name}={value}" for name, value in about["variables"].items()),
    }


def _fault(run: Run, summary: dict[str, Any], log: str) -> str | None:
    """Return why a run that exited cleanly is not the one that was asked for."""
    layout = run.point.started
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
