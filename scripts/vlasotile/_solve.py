"""Runs one case from Python."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from vlasotile._case import Case, CaseLike, Overrides
from vlasotile._errors import InputError, Interrupted, ResultsError, RunError
from vlasotile._feedback import in_python_terms, progress_bar, warn
from vlasotile._initial import tidy_initial_files
from vlasotile._job import Ending, Job, JobPool, Slot, share_machine
from vlasotile._programs import find_programs
from vlasotile._run import Run
from vlasotile._temporary import TemporaryFolder


def run(
    case: CaseLike,
    overrides: Overrides | None = None,
    *,
    output: str | os.PathLike[str] | None = None,
    ranks: int = 1,
    threads: int | None = None,
    overwrite: bool = False,
    restart: bool = False,
    progress: bool | None = None,
) -> Run:
    """Run a case on this machine, and return its results.

    `case` is the path of a TOML file, or a dict of the same shape. `overrides` replaces keys, as in
    ``{"constants.k": 0.4}``. In either dict, a species' `initial` may be a formula, an array
    ``[v][x]`` or a function ``f(x, v)`` of arrays.

    Without `output`, the results go to a temporary folder that lives as long as the `Run` or any
    of its datasets. A folder that holds results needs `overwrite` or `restart`. The cores are
    shared among the `ranks`, unless `threads` gives those of each. `progress` shows or hides the
    bar, which by default only a terminal or a notebook gets.

    Raises InputError if the case is refused, and RunError if the run fails. The program's warnings
    become VlasotileWarnings. An interrupt stops the run with a checkpoint and raises Interrupted.
    """
    flags = folder_flags(output, overwrite=overwrite, restart=restart)
    (slot,) = share_machine(1, ranks, threads)
    given = Case(case, find_programs()).overridden(overrides)
    temporary = TemporaryFolder() if output is None else None
    folder = temporary.path / given.file.stem if temporary else Path(output or "").expanduser()
    before = _stamps(folder)
    try:
        ending = _follow(given, folder, flags, slot, progress)
    except KeyboardInterrupt:
        if _stamps(folder) == before:
            raise Interrupted("the run had not begun") from None
        if temporary:
            temporary.keep()
        raise Interrupted(_how_to_go_on(Run(folder)), Run(folder)) from None
    has_written = _stamps(folder) != before
    message = in_python_terms(given.reworded(ending.cause))
    if ending.status == 2:
        raise InputError(message)
    if ending.status != 0:
        raise RunError(message, Run(folder, temporary) if has_written else None)
    results = Run(folder, temporary)
    with suppress(ResultsError):
        if not has_written and results.summary["steps"] > given.resolved().steps:
            warn(
                [f"the results already reach t = {results.summary['time']:g}, past the case's end"]
            )
        elif has_written and results.summary["status"] == "stopped":
            warn([_how_to_go_on(results)])
    return results


def folder_flags(output: object, *, overwrite: bool, restart: bool) -> list[str]:
    """Return the program's options for results that the folder already holds."""
    if overwrite and restart:
        raise InputError("overwrite and restart exclude each other; give one of them")
    if output == "" or (restart and output is None):
        raise InputError("output names no folder; give that of the results")
    return ["--overwrite"] * overwrite + ["--restart"] * restart


@contextmanager
def batch_folder(output: str | os.PathLike[str] | None) -> Iterator[Path]:
    """Provide the folder of a scan or a study. A temporary one is kept only after an interrupt."""
    temporary = TemporaryFolder() if output is None else None
    folder = temporary.path if temporary else Path(output or "").expanduser()
    try:
        yield folder
    except KeyboardInterrupt:
        if temporary:
            temporary.keep()
        raise Interrupted(
            "the runs have stopped; to go on with them, call again with "
            f"output={str(folder)!r}, restart=True"
        ) from None
    except InputError as error:
        raise InputError(in_python_terms(str(error))) from None


def run_arguments(case: Case, folder: Path, flags: list[str]) -> list[str]:
    words = case.arguments(folder, restart="--restart" in flags)
    return [*words, f"--output={folder}", "--quiet", "--progress", *flags]


def _follow(case: Case, folder: Path, flags: list[str], slot: Slot, shown: bool | None) -> Ending:
    """Run the case, with a bar from its first step on, and pass on each warning as it comes."""
    bar, warned = None, 0

    def watch(jobs: dict[None, Job]) -> None:
        nonlocal bar, warned
        for job in jobs.values():
            if bar is not None and job.warnings[warned:]:
                bar.clear()
            warn(map(case.reworded, job.warnings[warned:]))
            warned = len(job.warnings)
            if job.progress:
                step, steps = job.progress
                if bar is None:
                    options = {"desc": folder.name, "initial": step, "total": steps, "unit": "step"}
                    bar = stack.enter_context(progress_bar(shown, **options))
                bar.update(step - bar.n)

    with ExitStack() as stack:
        stack.enter_context(tidy_initial_files(folder))
        pool = stack.enter_context(JobPool(case.programs, [slot]))
        ((_, ending),) = pool.run({None: lambda: run_arguments(case, folder, flags)}, watch)
    return ending


def _stamps(folder: Path) -> list[tuple[int, int]]:
    """Return what changes once a run has written to the folder, which may hold an earlier one."""
    paths = [folder / name for name in ("config.toml", "summary.json")]
    return [(path.stat().st_ino, path.stat().st_mtime_ns) for path in paths if path.is_file()]


def _how_to_go_on(results: Run) -> str:
    folder = str(results.folder)
    with suppress(ResultsError):
        if results.summary["status"] != "failed":
            return (
                f"the run stopped at t = {results.summary['time']:g} with a checkpoint; to go on, "
                f"run the case with output={folder!r}, restart=True"
            )
    return f"the run ended without a last checkpoint; its results so far are in {folder}"
