"""Starts an MPI program on this machine, with each thread on a core of its own where it can."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from vlasotile._errors import RunError
from vlasotile._resources import usable_cores

_GRACE_SECONDS = 10


class TimeLimitError(RunError):
    """A program was stopped because it ran out of time."""


@cache
def _is_open_mpi(mpiexec: str) -> bool:
    version = subprocess.run([mpiexec, "--version"], capture_output=True, text=True, check=False)
    return any(name in version.stdout for name in ("Open MPI", "OpenRTE"))


def launcher(
    mpiexec: str, ranks: int, threads: int, *, bind: bool = True
) -> tuple[list[str], dict[str, str]]:
    """Return the words before the program, and the variables that it needs."""
    if shutil.which(mpiexec) is None:
        raise RunError(f"{mpiexec} was not found; install MPI or load its module")
    words = [mpiexec, "-n", str(ranks)]
    variables = {"OMP_NUM_THREADS": str(threads)}
    crowded = ranks * threads > usable_cores()
    if crowded:
        # Spinning on a shared core is a hundred times slower than yielding it.
        variables["OMP_WAIT_POLICY"] = "passive"
        variables["MPIR_CVAR_CH4_PROGRESS_THROTTLE"] = "1"
        variables["MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT"] = "16"
    if not bind:
        # Ranks that share their processors would bind their threads to the same ones.
        variables["OMP_PROC_BIND"] = "false"
    if not _is_open_mpi(mpiexec):
        return words, variables
    if os.geteuid() == 0:
        words.append("--allow-run-as-root")
    if crowded:
        words += ["--mca", "mpi_yield_when_idle", "1"]
    if crowded or not bind:
        words += ["--oversubscribe", "--bind-to", "none"]
    else:
        words += ["--map-by", f"slot:PE={threads}", "--bind-to", "core"]
        variables |= {"OMP_PLACES": "cores", "OMP_PROC_BIND": "close"}
    return words, variables


def end_process(process: subprocess.Popen[Any], grace_seconds: float = _GRACE_SECONDS) -> None:
    """End a process gently first, since a launcher that is killed leaves its ranks running."""
    process.terminate()
    try:
        process.wait(grace_seconds)
    except subprocess.TimeoutExpired:
        process.kill()


def run_to_end(
    command: Sequence[str | Path],
    variables: Mapping[str, str],
    timeout_seconds: float | None,
    **options: Any,
) -> subprocess.CompletedProcess[str]:
    """Run to the end, whatever the exit status, or raise TimeLimitError. Options go to Popen."""
    with subprocess.Popen(
        command,
        env={**os.environ, **variables},
        stdin=subprocess.DEVNULL,
        text=True,
        errors="replace",
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
    ) as process:
        try:
            stdout, stderr = process.communicate(timeout=timeout_seconds)
        except subprocess.TimeoutExpired:
            raise TimeLimitError(f"stopped after the time-out of {timeout_seconds:g} s") from None
        finally:
            end_process(process)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def cause_of_failure(printed: str) -> str:
    """Return the program's own error message, or else the first lines that were printed."""
    lines = printed.strip().splitlines()
    errors = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
    return errors[0] if errors else " ".join(line for line in lines[:6] if line.strip("- "))
